"""The saved state of one training run, with a file for each of its loops."""

import json
import logging
import os
import shutil
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from numpy.lib.format import read_array, write_array

from rlyard.contract import InputError, Weights
from rlyard.files.output import DRAFT, drafting
from rlyard.study.base.layout import WORK
from rlyard.study.work.state import capture, restore

INTERVAL = "RLYARD_CHECKPOINT_SECONDS"
DEFAULT_SECONDS = 10.0
LARGEST_SHARE = 0.05  # of the time goes to saving, unless the interval was set
_CHECKSUM_BYTES = 4
_CHUNK_BYTES = 2**24

log = logging.getLogger("rlyard")


def discard_checkpoints(training: Path) -> None:
    shutil.rmtree(WORK / "checkpoints" / training, ignore_errors=True)


class Checkpoints:
    def __init__(self, training: Path, key: str) -> None:
        """`key` stands for the params, the code and the inputs."""
        self.folder, self.key = WORK / "checkpoints" / training, key
        try:
            self._seconds = float(os.environ.get(INTERVAL) or DEFAULT_SECONDS)
        except ValueError:
            raise InputError(f"{INTERVAL}: {os.environ[INTERVAL]!r} is not a number") from None
        self._due = time.monotonic() + self._seconds

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, loop: int, state: Any, facts: dict[str, Any]) -> None:
        started = time.monotonic()
        self.folder.mkdir(parents=True, exist_ok=True)
        for leftover in self.folder.glob(f"{DRAFT}*"):  # of a run that was killed while it saved
            leftover.unlink()
        with drafting(self._file(loop)) as draft, draft.open("wb") as file:
            _write(file, state, {"key": self.key, "facts": facts})
        now = time.monotonic()
        rest = 0 if os.environ.get(INTERVAL) else (now - started) / LARGEST_SHARE
        self._due = now + max(self._seconds, rest)

    def load(self, loop: int, state: Any, device: Callable[[str], str]) -> dict[str, Any] | None:
        """Fills `state` and returns the facts that were saved with it, if there is a checkpoint.
        `device` is given the checkpoint's device, and answers with this run's."""
        path = self._file(loop)
        if not path.exists():
            return None
        try:
            contents, arrays = _read(path)
        except ValueError as error:
            path.replace(path.with_suffix(".corrupt"))
            raise InputError(
                f"{path}: this checkpoint is corrupt ({error}). It has been set aside, and the"
                " next run trains without it"
            ) from None
        if contents["key"] != self.key:
            log.info("the checkpoint is from other params, inputs or code: not using it")
            return None
        saved, before = contents["state"], contents["facts"]["device"]
        if (now := device(before)) != before:
            try:
                saved = moved(saved, capture(state, {}), now)
            except Unplaceable:
                log.info("the checkpoint has a tensor whose device cannot be told: not using it")
                return None
            log.info(f"the checkpoint moves from {before} to {now}, where the numbers differ")
        restore(state, saved, arrays)
        return contents["facts"]

    def _file(self, loop: int) -> Path:
        return self.folder / f"{loop}.checkpoint"


def check_saveable(state: Any) -> None:
    """Raises whatever a save of `state` would."""
    with Path(os.devnull).open("wb") as nowhere:
        _write(nowhere, state, {})


class _Summing:
    """A file that keeps the checksum of what is written to it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.checksum = 0

    def write(self, data: bytes) -> None:
        self.checksum = zlib.crc32(data, self.checksum)
        self._file.write(data)


def _write(file: BinaryIO, state: Any, contents: dict[str, Any]) -> None:
    """Writes a line of JSON, each array in NumPy's .npy format, and a checksum of all that."""
    arrays: Weights = {}
    tree = capture(state, arrays)
    summing = _Summing(file)
    summing.write(json.dumps(contents | {"state": tree, "arrays": list(arrays)}).encode() + b"\n")
    for array in arrays.values():
        write_array(summing, array, allow_pickle=False)
    file.write(summing.checksum.to_bytes(_CHECKSUM_BYTES))


def _read(path: Path) -> tuple[dict[str, Any], Weights]:
    size = path.stat().st_size
    with path.open("rb") as file:
        checksum, end = 0, size - _CHECKSUM_BYTES
        for start in range(0, end, _CHUNK_BYTES):
            checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, end - start)), checksum)
        if file.read() != checksum.to_bytes(_CHECKSUM_BYTES):
            raise ValueError("its checksum differs")
        file.seek(0)
        contents = json.loads(file.readline())
        arrays = {
            key: read_array(file, allow_pickle=False, max_header_size=size)
            for key in contents["arrays"]
        }
    return contents, arrays


class Unplaceable(Exception):
    """On the CPU, nothing tells a tensor that follows the job's device from one that stays."""


def moved(saved: Any, live: Any, device: str) -> Any:
    """`saved` with each tensor on the device of its counterpart in `live`. Both are from `capture`.

    A tensor with no counterpart, such as an optimiser's momentum, goes to the CPU. On the way to a
    GPU it must belong to one of torch's modules or optimisers, which put it in its place.
    """

    def walk(saved: Any, live: Any, is_placed: bool) -> Any:
        if isinstance(saved, list):
            lives = [*(live if isinstance(live, list) else ()), *[None] * len(saved)]
            return [walk(item, own, is_placed) for item, own in zip(saved, lives, strict=False)]
        if not isinstance(saved, dict):
            return saved
        live = live if isinstance(live, dict) else {}
        if "array" in saved:
            if "device" not in saved:
                return saved
            if "device" not in live and not is_placed:
                raise Unplaceable
            return saved | {"device": live.get("device", "cpu")}
        if "pairs" in saved:
            own = {repr(key): part for key, part in live.get("pairs", ())}
            pairs = [[k, walk(part, own.get(repr(k)), is_placed)] for k, part in saved["pairs"]]
            return {"pairs": pairs}
        if "parts" in saved:
            parts, own = saved["parts"], live.get("parts", {})
            is_placed = is_placed or "places" in saved
            return {"parts": {n: walk(part, own.get(n), is_placed) for n, part in parts.items()}}
        return {key: walk(part, live.get(key), is_placed) for key, part in saved.items()}

    return walk(saved, live, is_placed=device == "cpu")
