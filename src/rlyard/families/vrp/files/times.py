"""Reads opening hours and service times: plain numbers, or times such as 08:30, as minutes."""

import re

import numpy as np

from rlyard.families.vrp.files.headings import MINUTES_IN
from rlyard.families.vrp.problem.instance import Floats
from rlyard.files.tables.columns import words
from rlyard.files.tables.sheet import Row, Sheet, is_number

DAY = 24 * 60
_CLOCK = re.compile(
    r"(?:(?P<date>\d{1,4}[-./]\d\d?[-./]\d{1,4})[ T]+|0 days )?(?P<hours>\d{1,3})"
    r"(?:[:h](?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?|h|(?=\s*[ap]))"
    r"\s*(?:(?P<half>[ap])\.?m\.?|uhr)?",
    re.I,
)
_FOUR_DIGITS = re.compile(r"([0-2]\d)([0-5]\d)")
_RANGE = re.compile(r"(?<=[\w.])\s*(?:[-\u2013\u2014]|\bto\b)\s*(?=\d)", re.I)
_BLANKS = ("", "-", "\u2013")


def read_windows(
    sheet: Sheet, header: Row, rows: list[Row], roles: dict[str, int]
) -> tuple[Floats | None, bool]:
    """Each stop's opening and closing, and whether they are times of day. A blank is no limit."""
    columns = [roles.get("open"), roles.get("close")]
    if columns == [None, None] and "window" not in roles:
        return None, False
    if "window" in roles and columns != [None, None]:
        raise sheet.error(header, "has two sets of opening hours; several are not supported")
    both = roles.get("window")
    if columns[1] is None and both is None:  # such as "opening hours"
        has_ranges = any(_RANGE.search(row.cell(roles["open"])) for row in rows)
        both = roles["open"] if has_ranges else None
    if both is not None:
        columns = [both, both]
        sides = [*zip(*(_halves(sheet, row, both) for row in rows), strict=True)]
    else:
        sides = [tuple(rows)] * 2

    cells = [
        (row, column)
        for side, column in zip(sides, columns, strict=True)
        for row in side
        if column is not None
    ]
    _refuse_several_dates(sheet, cells)
    texts = [row.cell(column) for row, column in cells]
    is_four_digits = _are_four_digit_times(texts)
    has_clock = is_four_digits or any(map(_CLOCK.fullmatch, texts))
    windows = np.tile([0, np.inf], (len(rows), 1))
    for at, (side, column) in enumerate(zip(sides, columns, strict=True)):
        if column is not None:
            filled = [index for index, row in enumerate(side) if row.cell(column) not in _BLANKS]
            given = [side[index] for index in filled]
            if has_clock:
                windows[filled, at] = [
                    _time_of_day(sheet, row, column, is_four_digits) for row in given
                ]
            elif given:
                windows[filled, at] = sheet.numbers(given, [column])[:, 0]
    if has_clock:
        windows[windows[:, 1] == 0, 1] = DAY  # closing at midnight
    return windows, has_clock


def window_unit(header: Row, roles: dict[str, int], windows: Floats) -> float | None:
    """The minutes in a unit of windows that are plain numbers, if their heading names one."""
    heading = header.cell(next(roles[r] for r in ("open", "close", "window") if r in roles))
    is_idiom = words(heading) - {"opening", "open", "business", "delivery"} == {"hours"}
    return None if is_idiom and resemblance(windows) != "hours" else unit_in(heading)


def resemblance(windows: Floats) -> str | None:
    """What plain numbers could be, other than minutes."""
    closes = windows[np.isfinite(windows[:, 1]), 1]
    if not len(closes):
        return None
    if closes.max() <= 24:
        return "hours"
    # A spreadsheet drops the 0 of 0930. Any minute will do where a day has too few for them.
    is_clock = closes.min() >= 600 and fit_a_clock(windows, 15 if closes.max() <= DAY else 1)
    return "times of day" if is_clock else None


def fit_a_clock(windows: Floats, step: int = 1) -> bool:
    """Whether all could be times such as 930, whose minutes are multiples of `step`."""
    times = windows[np.isfinite(windows)]
    return bool(600 <= times.max() <= 2400 and np.isin(times % 100, range(0, 60, step)).all())


def read_service(
    sheet: Sheet,
    header: Row,
    rows: list[Row],
    roles: dict[str, int],
    base: float | None,
    has_clock: bool,
) -> Floats:
    """In units of `base` minutes, where that is known. A blank is no time."""
    column, service, plain = roles["service"], np.zeros(len(rows)), []
    for index, row in enumerate(rows):
        cell = row.cell(column)
        with_unit = re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*([a-z]+)\.?", cell.lower())
        if with_unit and with_unit[2] in MINUTES_IN:
            service[index] = float(with_unit[1].replace(",", ".")) * MINUTES_IN[with_unit[2]]
        elif _CLOCK.fullmatch(cell):
            service[index] = _time_of_day(sheet, row, column)
        elif cell not in _BLANKS:
            plain.append(index)
    service /= base or 1.0
    if plain:
        unit = unit_in(header.cell(column))
        scale = unit / base if unit and base else 1.0
        service[plain] = sheet.numbers([rows[index] for index in plain], [column])[:, 0] * scale
        if has_clock and unit is None and _are_fractions(service[plain]):
            raise sheet.error(
                header,
                f"the numbers in {header.cell(column)!r} are all small, so they could be minutes,"
                " hours or days; write them as 0:10, or put the unit in the heading: `service (h)`",
            )
    return service


def as_clock(minutes: float, *, with_seconds: bool = False) -> str:
    """Hours go on past 24."""
    whole, seconds = divmod(round(minutes * 60), 60)
    return f"{whole // 60:02}:{whole % 60:02}" + (f":{seconds:02}" if with_seconds else "")


def unit_in(heading: str) -> float | None:
    return next((MINUTES_IN[word] for word in sorted(words(heading) & MINUTES_IN.keys())), None)


def _are_fractions(values: Floats) -> bool:
    return bool(values.max() <= 1 and (values % 1).any())


def _halves(sheet: Sheet, row: Row, column: int) -> tuple[Row, Row]:
    """The row with only the opening in its cell, and with only the closing."""
    cell = row.cell(column)
    if pair := re.fullmatch(r"[(\[](.+),(.+)[)\]]", cell):
        halves = [half.strip() for half in pair.groups()]
    else:
        halves = ["", ""] if cell in _BLANKS else _RANGE.split(cell)
    if len(halves) != 2:
        several = "; several time windows for a stop are not supported" * (len(halves) > 2)
        raise sheet.error(row, f"{cell[:40]!r} should be a window such as 08:30-12:00{several}")
    first, second = (Row(row.line, [""] * column + [half]) for half in _sharing_pm(*halves))
    return first, second


def _sharing_pm(opening: str, closing: str) -> tuple[str, str]:
    """In 1-5 PM both are in the afternoon, but not in 9-5 PM."""
    first, last = re.fullmatch(r"([1-9]|1[0-2])(:[0-5]\d)?", opening), _CLOCK.fullmatch(closing)
    if not (first and last and last["half"]):
        return opening, closing
    is_same_half = int(first[1]) % 12 <= int(last["hours"]) % 12
    is_afternoon = (last["half"].lower() == "p") == is_same_half
    return opening + ("pm" if is_afternoon else "am"), closing


def _are_four_digit_times(cells: list[str]) -> bool:
    """As 0930, whose leading zero shows that it counts no minutes."""
    given = [cell for cell in cells if cell not in _BLANKS]
    return all(map(_FOUR_DIGITS.fullmatch, given)) and any(cell[0] == "0" for cell in given)


def _refuse_several_dates(sheet: Sheet, cells: list[tuple[Row, int]]) -> None:
    dates = set()
    for row, column in cells:
        if (time := _CLOCK.fullmatch(row.cell(column))) and time["date"]:
            dates.add(time["date"])
            if len(dates) > 1:
                cause = "several dates are not supported; write 02:00 on the next day as 26:00"
                raise sheet.error(row, cause)


def _time_of_day(sheet: Sheet, row: Row, column: int, is_four_digits: bool = False) -> float:
    cell = row.cell(column)
    if cell == "0":
        return 0.0
    digits = _FOUR_DIGITS.fullmatch(cell) if is_four_digits else None
    time = _CLOCK.fullmatch(":".join(digits.groups()) if digits else cell)
    if time is None or (time["half"] and not 1 <= int(time["hours"]) <= 12):
        mixed = ", as other cells are" if is_number(cell) else ""
        cause = f"{cell[:40]!r} in column {column + 1} should be a time such as 08:30{mixed}"
        raise sheet.error(row, cause)
    hours = int(time["hours"])
    if time["half"]:
        hours = hours % 12 + 12 * (time["half"].lower() == "p")
    return 60 * hours + int(time["minutes"] or 0) + float(time["seconds"] or 0) / 60
