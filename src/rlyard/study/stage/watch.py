"""Notices the code that a stage runs, and the study's files that it reads, beyond its spec."""

import logging
import os
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from types import FrameType
from typing import Any

from rlyard.contract import InputError
from rlyard.study.base.layout import INSTALLED, LOGS, WORK, shown
from rlyard.study.code.modules import is_library
from rlyard.study.params.specs import Spec

_MACHINERY = [INSTALLED / name for name in ("study", "contract.py", "__init__.py")]
_COMPILED = (".pyc", ".nbi", ".nbc")  # by Python and by Numba
_CURE = "list it under `files:` in the block whose code uses it"

log = logging.getLogger("rlyard")


class Watch:
    def __init__(self, spec: Spec, folders: Iterable[Path]) -> None:
        """The stage may read `folders` freely."""
        self._study = Path.cwd()
        self._code = spec.code.files
        self._free = [path.resolve() for path in (*folders, WORK, LOGS, INSTALLED)]
        self._seen = {*spec.code.files, *(Path(name).resolve() for name in spec.files)}
        self._missed: InputError | None = None
        self._is_on = False

    def check_loaded(self, besides: Collection[Path]) -> None:
        """A family's package is imported before its spec is known, and so before any watching."""
        for module in list(sys.modules.values()):
            name = getattr(module, "__dict__", {}).get("__file__")
            is_own = isinstance(name, str) and name.startswith(f"{self._study}{os.sep}")
            file = Path(str(name)).resolve() if is_own else INSTALLED
            if not (file.is_relative_to(INSTALLED) or file in besides):
                self._ran(str(file))

    def __enter__(self) -> None:
        self._is_on = True
        sys.addaudithook(self._hear)

    def __exit__(self, *_: object) -> None:
        self._is_on = False
        if self._missed:  # the user's code may have caught it
            raise self._missed from None

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._is_on:
            self._opened(arguments[0], arguments[2])
        elif event == "exec" and self._is_on:
            self._ran(getattr(arguments[0], "co_filename", ""))

    def _opened(self, name: Any, flags: int) -> None:
        if isinstance(name, int) or os.fsdecode(name).endswith(_COMPILED):
            return
        place = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100
        if not place.is_relative_to(self._study) or (file := place.resolve()) in self._seen:
            return
        is_read = not flags & (os.O_WRONLY | os.O_TRUNC) and file.is_file()
        is_free = is_library(file) or any(map(file.is_relative_to, self._free))
        if is_read and file.suffix == ".py" and _is_being_imported():
            return
        self._seen.add(file)  # what the stage wrote, it may read
        if is_read and not is_free:
            log.warning(f"warning: an edit to {shown(place)} would rerun nothing; {_CURE}")

    def _ran(self, name: str) -> None:
        if not name.endswith(".py") or (file := Path(name).resolve()) in self._code:
            return
        if file.is_relative_to(INSTALLED):
            if any(map(file.is_relative_to, _MACHINERY)):
                return
        elif is_library(file) or not file.is_file() or any(map(file.is_relative_to, self._free)):
            return
        elif not (file.is_relative_to(self._study) or _importer() in self._code):
            return  # a library made it
        cause = f"{shown(file)} is run, but no import statement leads to it, so it is not tracked"
        self._missed = InputError(f"{cause}; {_CURE}")
        raise self._missed


def _callers() -> Iterable[str]:
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_filename != __file__:
            yield frame.f_code.co_filename
        frame = frame.f_back


def _is_machinery(name: str) -> bool:
    return "importlib" in name or "runpy" in name


def _is_being_imported() -> bool:
    return _is_machinery(next(iter(_callers())))


def _importer() -> Path:
    return Path(next(name for name in _callers() if not _is_machinery(name))).resolve()
