"""Does what `dvc repro` does around a stage's command, inside the scheduler's own process.

Starting DVC for each job costs seconds, and more as the study grows, because it loads every stage
and rewrites a whole lock file. Here the stages are loaded once.
"""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from dvc.exceptions import DvcException
from dvc.lock import LockNoop
from dvc.parsing import interpolate
from dvc.repo import Repo
from dvc.stage.cache import RunCacheNotFoundError
from dvc.stage.serialize import to_lockfile
from dvc.utils.serialize import LOADERS, dumps_yaml

from rlyard.contract import InputError
from rlyard.study.base.dvc_files import md5, put_entry
from rlyard.study.base.layout import WORK
from rlyard.study.stage.keeping import Cache, files_at


@dataclass(frozen=True)
class Stage:
    address: str
    name: str
    file: Path  # its dvc.yaml
    commands: list[str]
    folder: str  # where they run
    outputs: list[str]
    parents: list[str]  # the addresses of the stages that it needs
    meta: dict[str, Any]
    is_frozen: bool


class Repository:
    """The study in the working directory. Its caller holds the locks."""

    def __init__(self) -> None:
        try:
            self._repo = Repo()
            self._repo.lock = LockNoop()
            with _parsing_once():
                graph = self._repo.index.graph  # edges point from a stage to those that it needs
        except DvcException as error:
            raise InputError(f"DVC cannot read this study: {error}") from error
        except sqlite3.Error as error:  # as on a full disk
            raise InputError(f"DVC cannot write its index: {error}") from error
        self._stages = {stage.addressing: stage for stage in graph}
        self.stages = {address: _described(s, graph) for address, s in self._stages.items()}
        self._turn = threading.Lock()
        self.cache = Cache(Path(self._repo.cache.local_cache_dir))
        store, trusting = self._repo.cache.local, self._repo.cache.local.check

        def check(name: str, *arguments: Any, **options: Any) -> Any:
            self.cache.holds(name)
            return trusting(name, *arguments, **options)

        store.check = check  # DVC asks this before it restores a file, or skips storing one

    def changed(
        self, expected: Mapping[Path, str], absent: Collection[str] = (), ignore_always: str = ""
    ) -> set[str]:
        """The stages that differ from their records. A file in `expected` counts with that text,
        whatever the disk holds, and a dep in `absent` counts as unchanged.

        Repo.status() would wait for a live run, and trust time stamps.
        """
        hashes = {str(path.absolute()): md5(text) for path, text in expected.items()}
        verdicts: dict[tuple[str, str], bool] = {}

        def dep_differs(dep: Any) -> bool:
            if dep.fs_path in hashes:
                return hashes[dep.fs_path] != dep.hash_info.value
            if dep.hash_info.value and os.path.relpath(dep.fs_path) in absent:
                return False
            if not isinstance(dep.hash_info.value, str):  # params, or nothing recorded
                return bool(dep.status())
            if (key := (dep.fs_path, dep.hash_info.value)) not in verdicts:
                verdicts[key] = bool(dep.status())
            return verdicts[key]

        return {
            address
            for address, stage in self._stages.items()
            if any(map(self._differs, stage.outs))
            or (
                not stage.frozen
                and (
                    (stage.always_changed and address != ignore_always)
                    or stage.changed_stage()
                    or any(map(dep_differs, stage.deps))
                    or any(dep_differs(out) for out in stage.outs if out.fs_path in hashes)
                )
            )
        }

    def intact(self) -> list[str]:
        """The stages whose outputs are as recorded."""
        return [a for a, stage in self._stages.items() if not any(map(self._differs, stage.outs))]

    def restore(self, address: str, force: bool) -> bool:
        """Brings the outputs back from DVC's cache if it can, and otherwise clears them."""
        stage = self._stages[address]
        with self._alone():
            stage.remove_outs()
            if stage.frozen:
                stage.checkout()
                return True
            if force:
                return False
            try:
                self._repo.stage_cache.restore(stage)
            except RunCacheNotFoundError:
                return False
        return True

    def record(self, address: str) -> None:
        stage = self._stages[address]
        with self._alone():
            stage.save()
            stage.commit()
            entry = dumps_yaml({"stages": to_lockfile(stage)}).removeprefix("stages:\n")
            put_entry(Path(stage.path).with_suffix(".lock"), entry)

    def refill_cache(self, address: str) -> None:
        """For a stage that is intact. DVC would redo one whose outputs its cache has lost."""
        stage = self._stages[address]
        # The run cache keeps metrics and plots there too, even those that git holds.
        kept = (out for out in stage.outs if out.use_cache or out.is_metric or out.is_plot)
        if not all(map(self._is_cached, kept)):
            with self._alone():
                for out in stage.outs:
                    out.commit(relink=False)
                if stage.deps_cached():  # or the outputs would be credited to other inputs
                    self._repo.stage_cache.save(stage)

    def clear(self, address: str) -> None:
        """Removes the stage's outputs, but for those marked `persist`."""
        with self._alone():
            self._stages[address].remove_outs()

    def strangers(self, addresses: Iterable[str]) -> list[Path]:
        """Finds the files that these stages would replace, and that no run wrote."""
        outs = [out for a in addresses for out in self._stages[a].outs if not out.persist]
        with self._alone():
            # The list of a folder's files is lost with the cache, but its hash still vouches.
            doubtful = [o for o in outs if self._recorded_files(o) or self._differs(o)]
        recorded = {f: n for out in doubtful for f, n in (self._recorded_files(out) or {}).items()}
        files = files_at(_path(out) for out in doubtful if out.protocol == "local")
        return self.cache.strangers(f for f in files if not f.exists() or recorded.get(f) != md5(f))

    def _recorded_files(self, out: Any) -> dict[Path, str] | None:
        """Gives the hash of each file of an output, or None if they are unknown."""
        name = out.hash_info.value
        if not name or not name.endswith(".dir"):
            return {_path(out): name} if name else None
        listing = self.cache.listing(name)
        return None if listing is None else {_path(out) / n: value for n, value in listing.items()}

    def _is_cached(self, out: Any) -> bool:
        files = self._recorded_files(out)
        return files is not None and all(map(self.cache.holds, files.values()))

    def _differs(self, out: Any) -> bool:
        """Compares an output with its record by content, where DVC would trust a time stamp."""
        if out.protocol != "local" or out.hash_name != "md5":
            return bool(out.workspace_status())
        if not out.hash_info or (out.is_dir_checksum and out.workspace_status()):
            return True
        files = self._recorded_files(out) or {}
        return any(not path.is_file() or md5(path) != name for path, name in files.items())

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Jobs are threads on one machine, and processes on a cluster."""
        with self._turn, (WORK / "recording").open("w") as file, self._repo.lock:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield
            except (DvcException, sqlite3.Error) as error:
                raise OSError(": ".join(str(e) for e in (error, error.__cause__) if e)) from None


@contextmanager
def _parsing_once() -> Iterator[None]:
    """DVC would parse params.yaml for each dvc.yaml, and each ${...} for each stage."""
    usual = LOADERS[".yaml"], interpolate.parse_expr
    LOADERS[".yaml"], interpolate.parse_expr = map(cache, usual)
    try:
        yield
    finally:
        LOADERS[".yaml"], interpolate.parse_expr = usual


def _path(out: Any) -> Path:
    return Path(os.path.relpath(out.fs_path))


def _described(stage: Any, graph: Any) -> Stage:
    return Stage(
        address=stage.addressing,
        name=getattr(stage, "name", ""),
        file=Path(stage.relpath),
        commands=[stage.cmd] if isinstance(stage.cmd, str) else stage.cmd or [],
        folder=stage.wdir,
        outputs=[os.path.relpath(out.fs_path) for out in stage.outs],
        parents=[parent.addressing for parent in graph.successors(stage)],
        meta=stage.meta if isinstance(stage.meta, dict) else {},
        is_frozen=stage.frozen,
    )
