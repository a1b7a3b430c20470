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
    r"(?:[:h](?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))?|(?=\s*[ap]))"
    r"\s*(?:(?P<half>[ap])\.?m\.?|uhr)?",
    re.I,
)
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
    has_clock = any(_CLOCK.fullmatch(row.cell(column)) for row, column in cells)
    windows = np.tile([0, np.inf], (len(rows), 1))
    for at, (side, column) in enumerate(zip(sides, columns, strict=True)):
        if column is not None:
            filled = [index for index, row in enumerate(side) if row.cell(column) not in _BLANKS]
            given = [side[index] for index in filled]
            if has_clock:
                windows[filled, at] = [_time_of_day(sheet, row, column) for row in given]
            elif given:
                windows[filled, at] = sheet.numbers(given, [column])[:, 0]
    if has_clock:
        windows[windows[:, 1] == 0, 1] = DAY  # closing at midnight
    return windows, has_clock


def read_service(
    sheet: Sheet, header: Row, rows: list[Row], roles: dict[str, int], has_clock: bool
) -> Floats:
    """A blank is no time. A number has its heading's unit, and is otherwise minutes."""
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
    if plain:
        unit = _unit(header.cell(column))
        # Windows that are plain numbers set the unit of time, where their heading names one.
        window = next((roles[role] for role in ("open", "close", "window") if role in roles), None)
        base = 1.0 if has_clock or window is None else _unit(header.cell(window))
        scale = unit / base if unit and base else 1.0
        service[plain] = sheet.numbers([rows[index] for index in plain], [column])[:, 0] * scale
    return service


def as_clock(minutes: float, *, with_seconds: bool = False) -> str:
    """Hours go on past 24."""
    whole, seconds = divmod(round(minutes * 60), 60)
    return f"{whole // 60:02}:{whole % 60:02}" + (f":{seconds:02}" if with_seconds else "")


def _unit(heading: str) -> float | None:
    return next((MINUTES_IN[word] for word in sorted(words(heading) & MINUTES_IN.keys())), None)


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
    first, second = (Row(row.line, [""] * column + [half]) for half in halves)
    return first, second


def _refuse_several_dates(sheet: Sheet, cells: list[tuple[Row, int]]) -> None:
    dates = set()
    for row, column in cells:
        if (time := _CLOCK.fullmatch(row.cell(column))) and time["date"]:
            dates.add(time["date"])
            if len(dates) > 1:
                cause = "several dates are not supported; write 02:00 on the next day as 26:00"
                raise sheet.error(row, cause)


def _time_of_day(sheet: Sheet, row: Row, column: int) -> float:
    cell = row.cell(column)
    if cell == "0":
        return 0.0
    time = _CLOCK.fullmatch(cell)
    if time is None or (time["half"] and not 1 <= int(time["hours"]) <= 12):
        mixed = ", as other cells are" if is_number(cell) else ""
        cause = f"{cell[:40]!r} in column {column + 1} should be a time such as 08:30{mixed}"
        raise sheet.error(row, cause)
    hours = int(time["hours"])
    if time["half"]:
        hours = hours % 12 + 12 * (time["half"].lower() == "p")
    return 60 * hours + int(time["minutes"] or 0) + float(time["seconds"] or 0) / 60
