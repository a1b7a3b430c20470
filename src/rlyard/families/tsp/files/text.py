"""Turns a user's file into text."""

import gzip
from pathlib import Path

from charset_normalizer import from_bytes

from rlyard.contract import InputError

LARGEST_FILE = 200_000_000  # bytes, after unpacking


def read_text(path: Path) -> str:
    """Any common encoding, gzipped or not. Every line ends in a plain line feed."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except (OSError, EOFError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if len(raw) > LARGEST_FILE:
        raise InputError(f"{path}: is larger than the limit of {LARGEST_FILE // 10**6} MB")
    # Left to choose among all code pages, the detector takes short Western files for others.
    decoded = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252; save it as such")
    if not text.strip():
        raise InputError(f"{path}: is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n")
