"""Guards for what a command prints and writes."""

import os
import re
import sys
from pathlib import Path

from rlyard.contract import InputError

PICTURE_FORMATS = (".png", ".svg", ".pdf")


def check_picture_name(path: Path | None) -> None:
    if path and path.suffix.lower() not in PICTURE_FORMATS:
        raise InputError(f"{path}: a picture's name should end in {', '.join(PICTURE_FORMATS)}")


def check_writable(path: Path | None, taken: list[Path | None]) -> None:
    if path is None:
        return
    for other in filter(None, taken):
        exist = path.exists() and other.exists()
        if path.resolve() == other.resolve() or (exist and path.samefile(other)):
            raise InputError(f"{path}: writing it would overwrite {other}")
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path}: no permission to write it")


def printable(text: str) -> str:
    """A name cannot break a line or steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+", " ", text)


def show(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"  # a name may have letters that the terminal lacks
    print(text.encode(encoding, "backslashreplace").decode(encoding))
