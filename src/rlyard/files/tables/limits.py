"""Refuses a file that is over a limit early: by a glance at its bytes, or as its rows are read."""

import re
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from rlyard.contract import InputError
from rlyard.files.tables.columns import TOP
from rlyard.files.tables.legs import find_header
from rlyard.files.tables.sheet import Row, Sheet, is_number, read_sheet, sample_sheet, split_rows
from rlyard.files.tsplib import LARGEST_MATRIX, Document, check_matrix_size

MOST_LEGS = 1_100_000
LARGEST_JSON = 100_000_000  # bytes
_SAMPLE = 1_000_000  # bytes
_is_record = re.compile(r"(?!# )\D*\d").match  # it has a digit, and is no comment


@dataclass(frozen=True)
class Limit:
    places: int
    nouns: tuple[str, str]
    wording: str  # ends the sentence "the limit is ..."

    def error(self, path: object, amount: str) -> InputError:
        return InputError(f"{path}: has {amount}; the limit is {self.wording}")

    def check(self, path: object, places: int) -> None:
        if places > self.places:
            raise self.error(path, f"{places:,} {self.nouns[1]}")


def ascii_of(raw: bytes) -> str:
    """Digits, separators and keywords, which all the encodings share. It is never shown."""
    kept = raw.translate(None, b"\0").lstrip(b"\xef\xbb\xbf\xff\xfe").decode("ascii", "replace")
    return kept.replace("\r\n", "\n").replace("\r", "\n")


def check_tsplib(path: Path, raw: bytes, limit: Limit) -> None:
    top = ascii_of(raw[:_SAMPLE])
    stated = re.search(r"^[ \t]*DIMENSION[ \t:]*(\d{1,12})\b", top, re.I | re.M)
    size = int(stated[1]) if stated else limit.places
    lines, words = 6 * size + 100_000, 20 * size + 100_000  # for each node's sections, and comments
    if stated and re.search(r"^[ \t]*EDGE_WEIGHT_TYPE[ \t:]*EXPLICIT", top, re.I | re.M):
        check_matrix_size(Document(path, nouns=limit.nouns), size)
        lines, words = lines + size**2, words + size**2
    limit.check(path, size)
    if len(raw) > lines and (_lines_in(raw) > lines or _words_in(raw) > words):
        fault = f"is far too long for DIMENSION {size}" if stated else "has no DIMENSION at its top"
        raise InputError(f"{path}: {fault}; the limit is {limit.wording}")


def check_json(path: Path, raw: bytes, limit: Limit) -> None:
    if len(raw) > LARGEST_JSON:
        raise InputError(f"{path}: is larger than GeoJSON's limit of {LARGEST_JSON // 10**6} MB")
    limit.check(path, len(re.findall(rb'"type"\s*:\s*"Point"', raw)))
    if raw.count(b"[") > 5 * limit.places or raw.count(b"{") > 10 * limit.places:
        raise limit.error(path, "too many positions")
    if raw.count(b",") > 25 * max(limit.places, 100_000):
        raise limit.error(path, "too many values")
    if raw.count(b'"MultiPoint"') == 1 and b'"Point"' not in raw:
        limit.check(path, raw.count(b"[") - 1 - raw.count(b'"features"') - raw.count(b'"bbox"'))


def check_table(path: Path, raw: bytes, limit: Limit) -> None:
    lines = _lines_in(raw)
    if len(raw) < 2 * LARGEST_MATRIX and lines <= limit.places:
        return
    sheet = sample_sheet(path, ascii_of(raw[:_SAMPLE]), TOP)
    end = "\n".join(ascii_of(raw[-_SAMPLE:]).rstrip().rsplit("\n", 3)[-3:])
    _check_width(path, sheet.rows, sample_sheet(path, end, 3, sheet.delimiter).rows, lines)
    if len(raw) > lines * _SAMPLE:
        raise InputError(f"{path}: has a line that is longer than the limit of 1 MB")
    if find_header(sheet.rows):
        if lines > MOST_LEGS:
            raise InputError(f"{path}: has {lines:,} lines; the limit is {MOST_LEGS:,} legs")
    elif lines > 3 * limit.places:  # fewer may be blank lines and comments, which the reader sees
        raise limit.error(path, f"{lines:,} lines")


def read_limited(path: Path, text: str, limit: Limit) -> Sheet:
    """Reads a text table, and stops at the row that takes it over the limit."""
    lines = text.count("\n") + (not text.endswith("\n"))
    if lines <= limit.places:
        return read_sheet(path, text)
    delimiter, rows = split_rows(path, text)
    top = list(islice(rows, TOP))
    legs = find_header(top)
    kept, ends, records = [], set[str](), 0
    for row in chain(top, rows):
        kept.append(row)
        if legs:
            ends.update((row.cell(legs.tail), row.cell(legs.head)))
        else:
            records += _is_record(delimiter.join(row.cells)) is not None
        if len(ends) > LARGEST_MATRIX + TOP:
            raise InputError(f"{path}: has more than a matrix's {LARGEST_MATRIX:,} places")
        if records > limit.places + TOP:
            raise limit.error(path, f"{lines:,} lines")
    return Sheet(path, delimiter, kept)


def _check_width(path: Path, first: list[Row], last: list[Row], lines: int) -> None:
    wide = [row for row in (*first, *last) if len(row.cells) > LARGEST_MATRIX]
    wide = [row for row in wide if any(map(is_number, row.cells[:TOP])) or row in first[:1]]
    if not wide:
        return
    width = max(len(row.cells) for row in wide)
    # One column more may be names. If those are numbers, they stand across the top too.
    corner, side = wide[0].cells[0], (last or wide)[-1].cells[0]
    has_names = not is_number(side) or (not is_number(corner) and side in wide[0].cells)
    if width > LARGEST_MATRIX + 1 or (lines > LARGEST_MATRIX and not has_names):
        amount = f"{width:,}" if lines > 1 else f"at least {width:,}"
        raise InputError(
            f"{path}: has {amount} columns; a matrix may have {LARGEST_MATRIX:,} places"
        )


def _lines_in(raw: bytes) -> int:
    ends = raw.count(b"\n") or raw.count(b"\r")
    return ends + (raw[-2:].strip(b"\0")[-1:] not in b"\r\n")


def _words_in(raw: bytes) -> int:
    count = 0
    for start in range(0, len(raw), _SAMPLE):
        is_blank = np.frombuffer(raw[start : start + _SAMPLE].translate(None, b"\0"), "u1") <= 32
        count += int(np.count_nonzero(is_blank[:-1] > is_blank[1:]))
    return count
