"""Small duties around a run, none of which may lose a user's file."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from rlyard.study.base.installation import link_to_this_installation
from rlyard.study.base.layout import SALVAGED, Layout, digest
from rlyard.study.params.specs import Specs
from rlyard.study.params.stage_files import OWN_CODE

SET_ASIDE = Path("set-aside")


def prepare_study() -> None:
    """Makes what git does not carry, in the working directory."""
    link_to_this_installation()
    for folder in OWN_CODE:
        folder.mkdir(exist_ok=True)
    command = ["git", "rev-parse", "--git-dir"]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode:
        from rlyard.study.schedule.dvc_locks import work_without_git

        work_without_git()


def set_aside(files: Iterable[Path], quietly: bool = False) -> list[Path]:
    """Moves files to the same paths under set-aside/, and returns where they went."""
    moved = []
    salvaged = SALVAGED.read_text().split() if SALVAGED.exists() else []
    for file in files:
        if salvaged and file.is_file() and digest(file) in salvaged:
            continue
        names = (f"{file.name}.{number}" if number else file.name for number in count())
        places = (SET_ASIDE / file.with_name(name) for name in names)
        place = next(path for path in places if not (path.exists() or path.is_symlink()))
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file, place)
        moved.append(place)
        if not quietly:
            print(f"rlyard: no finished stage wrote {file}, so it is now {place}", file=sys.stderr)
    return moved


def remove_unnamed_data(specs: Specs) -> None:
    """Stages depend on a whole split, so what was read from a folder that params no longer name
    would keep earlier results from being restored. DVC's cache still has it."""
    from rlyard.study.schedule.dvc_repository import once_written

    for family in specs.params:
        lock = Layout(family).stages.with_suffix(".lock")
        for split in ("train", "test"):
            named = specs.family(family).folders(split).values()
            for folder in set(Layout(family).data(split).parent.glob("*/")) - set(named):
                if files := once_written(lock, folder):
                    for file in [*files, folder / ".snakemake_timestamp"]:
                        file.unlink(missing_ok=True)
                    with suppress(OSError):
                        folder.rmdir()
