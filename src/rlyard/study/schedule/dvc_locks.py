"""Takes DVC's lock on a study, and mends what a killed DVC has left."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from dvc.config import Config
from dvc.lock import LockError, make_lock
from dvc.schema import COMPILED_LOCKFILE_SCHEMA
from dvc.utils.serialize import loads_yaml
from ruamel.yaml.error import YAMLError
from voluptuous import Invalid

from rlyard.contract import InputError
from rlyard.study.base.dvc_files import CLAIMS, claiming_pids, mend_cut_files
from rlyard.study.base.exclusion import ALREADY_RUNNING, is_alive, lock_study


@contextmanager
def holding_the_study() -> Iterator[None]:
    """Shuts out both tools. Raises an InputError if one of them is running."""
    CLAIMS.parent.mkdir(exist_ok=True)
    with lock_study(), ExitStack() as held:
        try:
            by_links = Config(".dvc")["core"].get("hardlink_lock", False)  # DVC's way on NFS
            file, folder = str(CLAIMS.with_name("lock")), str(CLAIMS.parent)
            held.enter_context(make_lock(file, tmp_dir=folder, hardlink_lock=by_links))
        except LockError:
            raise InputError(f"{Path.cwd()}: {ALREADY_RUNNING}") from None
        if _is_dvc_at_work():
            raise InputError(f"{Path.cwd()}: {ALREADY_RUNNING}")
        mend_cut_files(_is_valid)
        yield


def work_without_git() -> None:
    with Config(".dvc").edit("local") as config:
        config["core"]["no_scm"] = True


def _is_dvc_at_work() -> bool:
    """Between two commands `dvc repro` holds neither lock for a moment, but it keeps its claims."""
    with suppress(OSError, ValueError, KeyError, psutil.Error):
        # A claim outlives a killed DVC, whose pid may since have gone to a younger process.
        claimed = CLAIMS.stat().st_mtime
        living = filter(is_alive, claiming_pids())
        return any(psutil.Process(pid).create_time() <= claimed for pid in living)
    return False


def _is_valid(text: str) -> bool:
    try:
        COMPILED_LOCKFILE_SCHEMA(loads_yaml(text))
    except (YAMLError, Invalid):
        return False
    return True
