"""Does what `dvc repro` does around a stage's command, inside the scheduler's own process.

Starting DVC for each job costs seconds, and more as the study grows, because it loads every stage
and rewrites a whole lock file. Here the stages are loaded once.
"""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from dvc.dependency import ParamsDependency
from dvc.lock import LockNoop
from dvc.repo import Repo
from dvc.stage.cache import RunCacheNotFoundError
from dvc.stage.serialize import to_lockfile
from dvc.utils.serialize import dumps_yaml, loads_yaml

from rlyard.study.lockfiles import put_entry
from rlyard.study.stage.layout import PARAMS, WORK


class Recorder:
    def __init__(self) -> None:
        self.repo = Repo()
        self.repo.lock = LockNoop()  # the main process holds the real one for all its jobs
        self.graph = self.repo.index.graph  # edges point from a stage to those that it needs
        self.stages = {stage.addressing: stage for stage in self.graph}
        self._turn = threading.Lock()
        params = str(Path(self.repo.root_dir, PARAMS))
        for dep in (dep for stage in self.graph for dep in stage.deps):
            if isinstance(dep, ParamsDependency) and dep.fs_path == params:
                dep.read_params = partial(_read_params, tuple(dep.params))

    def restore(self, address: str, force: bool) -> bool:
        """Brings the outputs back from DVC's cache if it can, and otherwise clears them."""
        stage = self.stages[address]
        with self._alone():
            stage.remove_outs()
            if stage.frozen:
                stage.checkout()
                return True
            if force:
                return False
            try:
                self.repo.stage_cache.restore(stage)
            except RunCacheNotFoundError:
                return False
        return True

    def record(self, address: str) -> None:
        stage = self.stages[address]
        with self._alone():
            stage.save()
            stage.commit()
            entry = dumps_yaml({"stages": to_lockfile(stage)}).removeprefix("stages:\n")
            put_entry(Path(stage.path).with_suffix(".lock"), entry)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Jobs are threads on one machine, and processes on a cluster."""
        with self._turn, (WORK / "recording").open("w") as file, self.repo.lock:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def _read_params(keys: tuple[str, ...], **_: Any) -> dict[str, Any]:
    """DVC would parse the file, and search all of it for each key, several times a stage."""
    params, found = _parse(PARAMS.read_bytes()), {}
    for key in keys or params:
        block, (*parents, last) = params, key.split(".")
        for parent in parents:
            block = block.get(parent) if isinstance(block, dict) else None
        if isinstance(block, dict) and last in block:
            found[key] = _unshared(block[last])
    return found


@lru_cache(1)
def _parse(content: bytes) -> Any:
    return loads_yaml(content)


def _unshared(value: Any) -> Any:
    """A copy with no part in it twice, for which YAML would write an anchor."""
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    return [_unshared(item) for item in value] if isinstance(value, list) else value
