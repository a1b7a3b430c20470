"""Writes each file whole or not at all, and guards what a command prints and writes."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlyard.contract import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURE_FORMATS = (".png", ".svg", ".pdf")
DRAFT = ".rlyard-draft-"  # how a draft's name begins


def write_file(path: Path, content: str | bytes) -> None:
    """Writes bytes, or text as UTF-8 with its line endings as they are."""
    with drafting(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def save_figure(figure: "Figure", path: Path, **options: Any) -> None:
    with drafting(path) as draft:
        figure.savefig(draft, **options)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Lends an empty file with the same suffix, which becomes `path` if the block succeeds."""
    try:
        with _sending(path) if _is_stream(path) else _replacing(path) as draft:
            yield draft
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    is_cached = _is_linked_to_cache(path)
    target = path if is_cached else Path(os.path.realpath(path))
    draft = target.with_name(f"{DRAFT}{os.urandom(6).hex()}{path.suffix[:16]}")
    draft.touch(exist_ok=False)
    try:
        mode = stat.S_IMODE((target if target.exists() and not is_cached else draft).stat().st_mode)
        _set_mode(draft, mode | stat.S_IRUSR | stat.S_IWUSR)  # a private file's draft is private
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        _set_mode(draft, mode)  # again, as a library may have put a file of its own there
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _sending(path: Path) -> Iterator[Path]:
    """Holds the output back until it is whole, since a stream cannot be replaced."""
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, path.name)
        draft.touch()
        yield draft
        own = _own_descriptor(path)
        if own:  # opened anew, a redirected one would be written over by what is printed next
            (sys.stdout if own == 1 else sys.stderr).flush()
        stream = os.fdopen(os.dup(own), "wb") if own else path.open("ab")
        with stream, draft.open("rb") as whole:
            shutil.copyfileobj(whole, stream)


def _is_stream(path: Path) -> bool:
    """Tells a device, a pipe, or a file that this process was handed open."""
    if not path.exists():
        return False
    return not path.is_file() or path.parent == Path("/dev/fd") or bool(_own_descriptor(path))


def _own_descriptor(path: Path) -> int | None:
    """Gives 1 or 2 if the path leads to standard output or standard error."""
    for descriptor in (1, 2):
        with suppress(OSError):  # it may be closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_linked_to_cache(path: Path) -> bool:
    """Tells a link to a read-only file. DVC makes such links, and its cache must stay as it is."""
    if not path.exists():
        return False
    facts = path.stat()
    return (path.is_symlink() or facts.st_nlink > 1) and not facts.st_mode & 0o222


def _set_mode(path: Path, mode: int) -> None:
    with suppress(OSError):  # FAT and some network shares have no modes
        path.chmod(mode)


def check_picture_name(path: Path | None) -> None:
    if path and path.suffix.lower() not in PICTURE_FORMATS:
        raise InputError(f"{path}: a picture's name should end in {', '.join(PICTURE_FORMATS)}")


def check_writable(path: Path | None, taken: list[Path | None]) -> None:
    """Refuses, before any work, an output that could not be written or is one of `taken`."""
    if path is None:
        return
    target = Path(os.path.realpath(path))
    for other in filter(None, taken):
        exist = path.exists() and other.exists()
        if target == Path(os.path.realpath(other)) or (exist and path.samefile(other)):
            raise InputError(f"{path}: writing it would overwrite {other}")
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path}: no permission to write it")
    if _is_stream(path):
        return
    if target.is_symlink():
        raise InputError(f"{path}: is a link that leads round in a circle")
    folder = target.parent if path.is_symlink() else path.parent
    if not folder.is_dir():
        raise InputError(f"{path}: the folder {folder} does not exist")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{path}: no permission to write in its folder")


def printable(text: str) -> str:
    """A name cannot break a line or steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+", " ", text)


def show(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a name may have letters that the terminal lacks
    print(text.encode(encoding, "backslashreplace").decode(encoding))
