"""Reads degrees as maps write them: with a hemisphere, with minutes, or two in one cell."""

import re
from typing import NamedTuple

_AMOUNT = r"\d{1,3}(?:[.,]\d+)?"
_MINUTE = "['\u2032\u2019\u00b4]"
_SECOND = f'(?:["\u2033\u201d]|{_MINUTE}{{2}})'
_ANGLE = re.compile(
    rf"(?P<before>[NSEW])?\s*(?P<sign>[-+\u2212])?(?P<degrees>{_AMOUNT})"
    rf"(?:(?:\s*[°º˚:]\s*|[ d-])(?P<minutes>{_AMOUNT})"
    rf"(?:(?:\s*(?:{_MINUTE}|:)\s*|[ -])(?P<seconds>{_AMOUNT})\s*{_SECOND}?"
    rf"|\s*{_MINUTE})?|\s*[°º˚])?\s*(?P<after>[NSEW])?",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"[-+\u2212]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
_WKT = re.compile(r"(?:SRID=\d+;)?(?:MULTI)?POINT\s*Z?M?\s*\(+\s*(\S+)\s+([^\s)]+)[^,]*\)", re.I)
# Where a pair may be cut. A comma may be a decimal mark, so it is not the first choice.
_CUTS = [
    re.compile(cut)
    for cut in (r"\s*[;/|]\s*", r"\s*,\s+", r"\s+", ",", r"(?<=[NSEW])(?=\d)|(?<=\d)(?=[NSEW]\d)")
]
_LONGEST = 100  # characters


class Angle(NamedTuple):
    value: float
    axis: str | None = None  # lat or lon, if a hemisphere says so
    is_marked: bool = False  # whether it can only be degrees


class Pair(NamedTuple):
    first: Angle
    second: Angle
    is_wkt: bool = False  # which puts x, or the longitude, first


def read_angle(cell: str) -> Angle | None:
    """`-33.9`, `33.9° S`, `S33 54.1` or `33°54'06"S`."""
    if _DECIMAL.fullmatch(cell):
        return Angle(_value(cell))
    found = _ANGLE.fullmatch(cell) if len(cell) < _LONGEST else None
    if found is None:
        return None
    letter = f"{found['before'] or ''}{found['after'] or ''}".upper()
    parts = [found[name] for name in ("degrees", "minutes", "seconds") if found[name]]
    is_sound = (
        len(letter) + bool(found["sign"]) < 2
        and (letter or re.search("[°º˚]", cell))  # 8:30 is a time, and 12-14 a house
        and all(part.isdecimal() for part in parts[:-1])
        and all(_value(part) <= 60 for part in parts[1:])
    )
    if not is_sound:
        return None
    value = sum(_value(part) / 60**power for power, part in enumerate(parts))
    is_negative = letter in ("S", "W") or found["sign"] in ("-", "\u2212")
    axis = None if not letter else "lat" if letter in "NS" else "lon"
    return Angle(-value if is_negative else value, axis, is_marked=True)


def read_pair(cell: str) -> Pair | None:
    """`59.9, 10.7`, `(59,9; 10,7)`, `59°54'N 10°42'E` or `POINT (10.7 59.9)`."""
    if len(cell) > _LONGEST:
        return None
    if found := _WKT.fullmatch(cell):
        first, second = read_angle(found[1]), read_angle(found[2])
        return Pair(first, second, is_wkt=True) if first and second else None
    inner = cell.strip("()[] ")
    if inner == cell and read_angle(cell):
        return None
    for cut in _CUTS:
        for gap in cut.finditer(inner):
            first, second = read_angle(inner[: gap.start()]), read_angle(inner[gap.end() :])
            if first and second and {first.axis, second.axis} in ({None}, {"lat", "lon"}):
                return Pair(first, second)
    return None


def is_position(cell: str) -> bool:
    """A cell that is no plain number, but can hardly be anything but coordinates."""
    if angle := read_angle(cell):
        return angle.is_marked and re.search("[.,°º˚]", cell) is not None
    pair = read_pair(cell)
    if pair is None:
        return False
    has_decimals = len(re.findall(r"\d[.,]\d\d", cell)) == 2
    return pair.is_wkt or pair.first.is_marked or has_decimals or cell[0] in "(["


def _value(number: str) -> float:
    return float(number.replace(",", ".").replace("\u2212", "-"))
