"""The checkpoint: a line of JSON that describes the problem, and then one for each evaluation.

Lines are only ever appended, so a kill can harm no more than the last. A run resumes by making
the same proposals again, and reading their costs here.
"""

import codecs
import json
import math
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

from rlyard.contract import InputError
from rlyard.files.output import check_writable

FORMAT = 1
OPENING = b'{"rlyard_checkpoint": '
SECONDS_BETWEEN_SYNCS = 1.0


class Entry(NamedTuple):
    x: list[float]
    cost: float
    error: str | None


class Journal:
    """It holds no file open, so it can be pickled."""

    def __init__(self, path: Path) -> None:
        check_writable(path, [])
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: a checkpoint should be an ordinary file")
        self.path = path.absolute()  # the function may change the working folder
        self.header: dict[str, Any] = {}
        self.entries: dict[int, Entry] = {}  # by the evaluation's number, from 0
        self._synced = -math.inf
        content = path.read_bytes() if path.exists() else b""
        if not OPENING.startswith(content.removeprefix(codecs.BOM_UTF8)[: len(OPENING)]):
            raise InputError(f"{path}: not a checkpoint of rlyard.minimize; name another file")
        self._size, self._whole = len(content), content.rfind(b"\n") + 1
        for line_number, line in enumerate(content[: self._whole].splitlines(), 1):
            try:
                if line.strip():
                    self._read(json.loads(line))
            except InputError:
                raise
            except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
                cure = "delete it to resume from the others" if self.header else "name another file"
                raise InputError(f"{path}: line {line_number} is damaged; {cure}") from None

    def check_problem(self, problem: dict[str, Any]) -> None:
        for name, value in problem.items():
            if self.header and self.header["problem"].get(name) != value:
                raise self.refusal(
                    f"not the same {name} ({self.header['problem'].get(name)!s:.80} there, and"
                    f" {value!s:.80} here)"
                )

    def refusal(self, reason: str) -> InputError:
        return InputError(
            f"{self.path}: this checkpoint is of another problem, with {reason}."
            " Name another file, or delete this one to start afresh"
        )

    def begin(self, header: dict[str, Any]) -> None:
        """The first write, once the file is known to be this run's."""
        if self._whole < self._size:
            os.truncate(self.path, self._whole)
            self._size = self._whole
        if not self.header:
            self._append({"rlyard_checkpoint": FORMAT, **header})

    def add(self, number: int, entry: Entry) -> None:
        line = {"n": number, "fun": entry.cost if entry.cost < math.inf else None, "x": entry.x}
        self._append(line if entry.error is None else line | {"error": entry.error})

    def _read(self, line: dict[str, Any]) -> None:
        if not self.header:
            if line["rlyard_checkpoint"] > FORMAT:
                raise InputError(f"{self.path}: this checkpoint needs a newer rlyard")
            self.header = line | {"entropy": int(line["entropy"]), "problem": {**line["problem"]}}
            return
        x, number = [float(value) for value in line["x"]], line["n"]
        cost = math.inf if line["fun"] is None else float(line["fun"])
        bounds = self.header["problem"]["bounds"]
        inside = all(low <= value <= high for value, (low, high) in zip(x, bounds, strict=True))
        if not (inside and cost > -math.inf and type(number) is int and number >= 0):
            raise ValueError
        self.entries[number] = Entry(x, cost, line.get("error"))

    def _append(self, line: dict[str, Any]) -> None:
        data = json.dumps(line).encode() + b"\n"
        with self.path.open("ab", buffering=0) as file:
            if file.tell() != self._size:
                raise InputError(f"{self.path}: another run has changed this checkpoint")
            try:
                written = 0
                while written < len(data):
                    written += file.write(data[written:])
            except OSError:  # a full disk must not leave half a line before the next
                file.truncate(self._size)
                raise
            self._size += len(data)
            # The system has the line now, which is enough for a kill. This is for a power cut.
            if abs(time.monotonic() - self._synced) > SECONDS_BETWEEN_SYNCS:
                os.fsync(file.fileno())
                self._synced = time.monotonic()
