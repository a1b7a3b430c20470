"""Does what `dvc repro` does around a stage's command, inside the scheduler's own process.

Starting DVC for each job costs seconds, and more as the study grows, because it loads every stage
and rewrites a whole lock file. Here the stages are loaded once.
"""

import fcntl
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from dvc.dependency import ParamsDependency
from dvc.exceptions import DvcException
from dvc.lock import LockNoop
from dvc.parsing import interpolate
from dvc.repo import Repo
from dvc.stage.cache import RunCacheNotFoundError
from dvc.stage.serialize import to_lockfile
from dvc.utils.serialize import LOADERS, dumps_yaml, loads_yaml

from rlyard.contract import InputError
from rlyard.study.base.dvc_files import md5, put_entry
from rlyard.study.base.layout import PARAMS, WORK
from rlyard.study.schedule.dvc_cache import VerifiedCache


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
        self._stages = {stage.addressing: stage for stage in graph}
        self.stages = {address: _described(s, graph) for address, s in self._stages.items()}
        self._cache, self._turn = VerifiedCache(self._repo), threading.Lock()
        params = str(Path(self._repo.root_dir, PARAMS))
        for dep in (dep for stage in graph for dep in stage.deps):
            if isinstance(dep, ParamsDependency) and dep.fs_path == params:
                dep.read_params = partial(_read_params, tuple(dep.params))

    def changed(self, expected: Mapping[Path, str], *, ignore_always: str = "") -> set[str]:
        """The stages that differ from their records. A file in `expected` counts with that text,
        whatever the disk holds. Repo.status() would wait for a live run, and trust time stamps."""
        hashes = {str(path.absolute()): md5(text) for path, text in expected.items()}
        verdicts: dict[tuple[str, str], bool] = {}

        def dep_differs(dep: Any) -> bool:
            if dep.fs_path in hashes:
                return hashes[dep.fs_path] != dep.hash_info.value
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
        if not all(map(self._cache.holds, kept)):
            with self._alone():
                for out in stage.outs:
                    out.commit(relink=False)
                if stage.deps_cached():  # or the outputs would be credited to other inputs
                    self._repo.stage_cache.save(stage)

    def drop_damaged(self) -> list[Path]:
        return self._cache.drop_damaged(o for stage in self._stages.values() for o in stage.outs)

    def strangers(self, address: str) -> list[Path]:
        """The files that the stage would replace, and that it is not known to have written."""
        found = []
        for out in self._stages[address].outs:
            folder = Path(os.path.relpath(out.fs_path))
            if folder.is_file() and not (out.hash_info or out.use_cache):  # such as a README
                found.append(folder)
            elif folder.is_dir() and not out.persist:
                recorded = self._cache.recorded_files(out)
                if recorded is None and out.hash_info and not out.workspace_status():
                    continue
                files = (f for f in folder.rglob("*") if f.is_symlink() or f.is_file())
                found += [f for f in files if f not in (recorded or ())]
        return [file for file in found if file.name != ".snakemake_timestamp"]

    def _differs(self, out: Any) -> bool:
        if out.protocol != "local" or out.hash_name != "md5":
            return bool(out.workspace_status())
        if not out.hash_info or (out.is_dir_checksum and out.workspace_status()):
            return True
        files = self._cache.recorded_files(out) or {}
        return any(not path.is_file() or md5(path) != name for path, name in files.items())

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Jobs are threads on one machine, and processes on a cluster."""
        with self._turn, (WORK / "recording").open("w") as file, self._repo.lock:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield
            except DvcException as error:
                raise OSError(": ".join(str(e) for e in (error, error.__cause__) if e)) from None


def once_written(lock: Path, folder: Path) -> list[Path]:
    """The files in the folder that are as a stage of that lock file left them."""
    stages = (loads_yaml(lock.read_bytes()) or {}).get("stages", {}) if lock.is_file() else {}
    recorded: dict[Path, str] = {}
    for out in (out for stage in stages.values() for out in stage.get("outs", ())):
        if (path := Path(out["path"])).parent == folder:
            recorded[path] = out.get("md5")
        elif path == folder:
            recorded |= VerifiedCache(Repo()).listing(folder, out["md5"]) or {}
    return [path for path, name in recorded.items() if path.is_file() and md5(path) == name]


@contextmanager
def _parsing_once() -> Iterator[None]:
    """DVC would parse params.yaml for each dvc.yaml, and each ${...} for each stage."""
    usual = LOADERS[".yaml"], interpolate.parse_expr
    LOADERS[".yaml"], interpolate.parse_expr = map(cache, usual)
    try:
        yield
    finally:
        LOADERS[".yaml"], interpolate.parse_expr = usual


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
