"""Small duties around a run, none of which may lose a user's file."""

import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rlyard.study.base.dvc_files import TIME_STAMP
from rlyard.study.base.installation import link_to_this_installation
from rlyard.study.base.layout import DATA
from rlyard.study.params.specs import Specs
from rlyard.study.params.stage_files import OWN_CODE
from rlyard.study.stage.keeping import set_aside, unwanted_files

if TYPE_CHECKING:  # `rlyard init` should not wait for DVC to load
    from rlyard.study.schedule.dvc_repository import Repository


def prepare_study() -> None:
    """Makes what git does not carry, in the working directory."""
    link_to_this_installation()
    for folder in OWN_CODE:
        folder.mkdir(exist_ok=True)
    command = ["git", "rev-parse", "--git-dir"]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode:
        from rlyard.study.schedule.dvc_locks import work_without_git

        work_without_git()


def protect_outputs(repository: "Repository", addresses: Iterable[str]) -> None:
    """Sets aside whatever these stages would replace, and no run wrote."""
    strangers = repository.strangers(addresses)
    set_aside(strangers, "is not as a finished stage wrote it")


def clear_unwanted(repository: "Repository", specs: Specs) -> None:
    """Takes away what runs wrote for seeds, methods and folders that params no longer name."""
    outputs = {Path(path) for stage in repository.stages.values() for path in stage.outputs}
    unwanted = [f for f in unwanted_files(specs) if outputs.isdisjoint([f, *f.parents])]
    users = set(repository.cache.strangers(unwanted))
    written = [file for file in unwanted if file not in users]
    set_aside([f for f in written if not f.is_relative_to(DATA)], "belongs to no stage any more")
    for file in written:
        file.unlink(missing_ok=True)  # under data/ lies only a copy of the user's own instances
        (file.parent / TIME_STAMP).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(file.parent)
