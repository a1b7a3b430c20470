"""Turns a user's file into text."""

import gzip
import io
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from bs4 import UnicodeDammit

from rlyard.contract import InputError

LARGEST_FILE = 200_000_000  # bytes, after unpacking
_PIECE = 1 << 20


def read_text(path: Path) -> str:
    """Any common encoding, gzipped or not. Every line ends in a plain line feed."""
    return as_text(path, read_bytes(path))


def read_bytes(path: Path) -> bytes:
    """Unpacked if it is gzipped, piece by piece, so that no more than the limit is ever held."""
    content = io.BytesIO()
    try:
        with path.open("rb") as file:
            source = gzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file  # noqa: SIM115
            while content.tell() <= LARGEST_FILE and (piece := source.read(_PIECE)):
                content.write(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if content.tell() > LARGEST_FILE:
        raise InputError(f"{path}: is larger than the limit of {LARGEST_FILE // 10**6} MB")
    return content.getvalue()


def as_text(path: Path, raw: bytes) -> str:
    if raw in (b"", BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE):  # of which the library would warn
        raise InputError(f"{path}: is empty")
    # A byte order mark comes first. Latin-1 takes the five bytes that Windows-1252 lacks.
    text = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup
    if not text or text.isspace():
        raise InputError(f"{path}: is empty")
    if "\0" in text:
        raise InputError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252; save it as such")
    return text.replace("\r\n", "\n").replace("\r", "\n")
