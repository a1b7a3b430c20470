"""Turns a user's file into text."""

import gzip
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from rlyard.contract import InputError

LARGEST_FILE = 200_000_000  # bytes, after unpacking


def read_text(path: Path) -> str:
    """Any common encoding, gzipped or not. Every line ends in a plain line feed."""
    try:
        with path.open("rb") as file:
            is_packed = file.peek(2).startswith(b"\x1f\x8b")
            raw = (gzip.open(file) if is_packed else file).read(LARGEST_FILE + 1)  # noqa: SIM115
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if len(raw) > LARGEST_FILE:
        raise InputError(f"{path}: is larger than the limit of {LARGEST_FILE // 10**6} MB")
    # A statistical detector takes some short UTF-8 files for Windows-1252, and garbles their names.
    try:
        text = raw.decode("utf-16" if raw[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252; save it as such")
    if not text.strip():
        raise InputError(f"{path}: is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")
