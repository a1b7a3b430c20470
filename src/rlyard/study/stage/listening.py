"""Hears what a stage's process uses: code, files, programs and environment variables."""

import os
import re
import shlex
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, Literal, NamedTuple

from rlyard.study.base.layout import INSTALLED
from rlyard.study.code.modules import is_library

ALL_VARIABLES = "*"
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_ENVIRONMENTS_OWN = re.compile(r"\b(os|_collections_abc|posixpath)(\.py|>)$")
_EVENTS = frozenset(
    {
        *("open", "exec", "sqlite3.connect", "ctypes.dlopen", "os.listdir", "os.scandir"),
        *("subprocess.Popen", "os.system", "os.putenv"),
    }
)


class Use(NamedTuple):
    kind: Literal["run", "read", "list", "write", "append", "command", "set", "variable"]
    name: str
    caller: str  # the file of the nearest code outside the standard library


class Listener:
    """Keeps what users' code does until a judge takes over, since a family's package is imported
    before the stage's spec can be known."""

    def __init__(self) -> None:
        self._kept = list[Use]()
        self._judge: Callable[[Use], None] | None = None
        self._busy = threading.local()  # judging opens files too
        self._is_on = True
        sys.addaudithook(self._hear)
        os.environ.__class__ = _telling_environment(self._tell)

    @contextmanager
    def judged_by(self, judge: Callable[[Use], None]) -> Iterator[None]:
        """Passes on what was kept, and then each use as it happens. Afterwards it is deaf."""
        self._is_on = False
        for use in self._kept:
            judge(use)
        self._judge = judge
        self._is_on = True
        try:
            yield
        finally:
            self._is_on = False

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not self._is_on:
            return
        target = arguments[0]
        if event == "exec":
            self._tell("run", getattr(target, "co_filename", ""))
        elif event == "subprocess.Popen":
            self._tell("command", _command_line(arguments[1]))
        elif isinstance(target, str | bytes | os.PathLike):
            name = os.fsdecode(target)
            match event:
                case "open":
                    self._tell(_opening(arguments[2]), name)
                case "sqlite3.connect":
                    self._tell("read", name.removeprefix("file:").partition("?")[0])
                case "ctypes.dlopen":
                    self._tell("read", name)
                case "os.system":
                    self._tell("command", _command_line(["sh", "-c", name]))
                case "os.putenv":
                    self._tell("set", name)
                case _:
                    self._tell("list", name)

    def _tell(self, kind: Any, name: str) -> None:
        if not self._is_on or getattr(self._busy, "now", False):
            return
        self._busy.now = True
        try:
            callers = list(_callers())
            caller = next((file for file in callers if not _is_standard(file)), "")
            through = callers[: callers.index(caller)] if caller else callers
            if kind in ("read", "list") and _is_reading_source(kind, name, through):
                return
            if kind == "variable" and not all(map(_ENVIRONMENTS_OWN.search, through)):
                return  # as when argparse asks for the terminal's width
            # Libraries list folders, start programs and read variables for their own reasons.
            if kind in ("list", "command", "variable") and not is_own(caller):
                return
            if self._judge:
                self._judge(Use(kind, name, caller))
            elif _is_users_doing(kind, name, callers):
                self._kept.append(Use(kind, name, caller))
        finally:
            self._busy.now = False


@cache
def is_own(name: str) -> bool:
    """Tells whether a file of code is the user's, and neither the package's nor a library's."""
    if not name.endswith(".py"):
        return False
    file = Path(name).resolve()
    return not (file.is_relative_to(INSTALLED) or is_library(file))


def _opening(flags: int) -> str:
    if flags & os.O_TRUNC:
        return "write"
    return "append" if flags & os.O_WRONLY else "read"


def _is_users_doing(kind: str, name: str, callers: list[str]) -> bool:
    return is_own(name) if kind == "run" else any(map(is_own, callers))


def _telling_environment(tell: Callable[[str, str], None]) -> type:
    """Makes a class for os.environ. Python has no audit event for reading a variable."""

    class Environment(os._Environ[str]):
        def __getitem__(self, name: str) -> str:
            tell("variable", name)
            return super().__getitem__(name)

        def __iter__(self) -> Iterator[str]:
            tell("variable", ALL_VARIABLES)
            return super().__iter__()

    return Environment


def _command_line(arguments: Any) -> str:
    """Joins a program's arguments, with those inside a shell's command taken apart."""
    is_one = isinstance(arguments, str | bytes | os.PathLike)
    words = [os.fsdecode(word) for word in ([arguments] if is_one else arguments)]
    if words[1:2] == ["-c"] and words[0].endswith("sh") and words[2:]:
        words = [word.strip("'\"<") for word in words[2].split()]
    return shlex.join(words)


def _callers() -> Iterator[str]:
    """Yields the files on the stack, from the innermost to where the stage began."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "run_stage":
        if frame.f_code.co_filename != __file__:
            yield frame.f_code.co_filename
        frame = frame.f_back


def _is_standard(name: str) -> bool:
    is_inside = name.startswith(_STANDARD_LIBRARY) and "-packages" not in name
    return is_inside or name.startswith("<frozen")


def _is_reading_source(kind: str, name: str, through: list[str]) -> bool:
    """Tells Python's own reading, to run code or to quote it, from that of a package's data."""
    modules = " ".join(through)
    is_importing = re.search(r"importlib\._bootstrap|runpy", modules)
    is_code = kind == "list" or name.endswith(".py")
    return bool((is_importing and is_code) or re.search("linecache|tokenize|metadata", modules))
