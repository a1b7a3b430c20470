"""Small duties around a run: links to the installed code, the run's lock, and tidying."""

import fcntl
import shutil
import sys
from pathlib import Path
from typing import IO

import rlyard
from rlyard.contract import InputError
from rlyard.study.stage.layout import GENERATED, WORK, Layout
from rlyard.study.stage.params import Block, family_params
from rlyard.study.stage.receipts import RECEIPT


def refresh_links(study: Path = Path()) -> None:
    """Points the study at this Python and, unless it is the checkout, at this package.

    Stages depend on files under src/rlyard, so upgrading the package makes them stale.
    """
    (study / WORK).mkdir(exist_ok=True)
    (study / WORK / "python").write_text(sys.executable)
    link, package = study / "src" / "rlyard", Path(rlyard.__file__).resolve().parent
    if link.is_symlink() and link.resolve() != package:
        link.unlink()
    if not link.exists():
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(package, target_is_directory=True)


def lock_study() -> IO[str]:
    """Held until the returned file is closed or the process dies, however it dies."""
    file = (WORK / "running").open("w")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise InputError(f"{Path.cwd()}: another snakemake is running in this study") from None
    return file


def remove_unnamed_data(params: Block) -> None:
    """Stages depend on a whole split, so the copy of a folder that params no longer name would
    keep earlier results from being restored. DVC's cache still has it."""
    for family in params:
        for split in ("train", "test"):
            named = {GENERATED, *family_params(params, family).outline.folders(split)}
            for receipt in list(Layout(family).data(split).parent.glob(f"*/{RECEIPT}")):
                if receipt.parent.name not in named:
                    shutil.rmtree(receipt.parent)


def sort_lock_files() -> None:
    """Parallel jobs add their entries in any order, which would clutter the diff."""
    from dvc.utils.serialize import dump_yaml, load_yaml

    for path in Path("workflow").glob("*/dvc.lock"):
        lock = load_yaml(path)
        if list(lock["stages"]) != sorted(lock["stages"]):
            lock["stages"] = dict(sorted(lock["stages"].items()))
            draft = WORK / "sorted.lock"
            dump_yaml(draft, lock)
            draft.replace(path)
