"""Gives each place an id of its own, and finds the place that an option names."""

from collections import Counter
from collections.abc import Sequence

from rlyard.contract import InputError, suggestion
from rlyard.files.tables.columns import as_ids, folded, name_columns
from rlyard.files.tables.places import Places
from rlyard.files.tables.sheet import Row, Sheet, is_number


def named_places(
    sheet: Sheet, places: Places, chosen: int | None
) -> tuple[Places, list[int] | list[str] | None]:
    """The places without those that are listed twice, and their ids if anything names them."""
    rows, columns, header = places
    texts = text_columns(places)
    labels, must_name = columns.labels, columns.must_name
    if chosen is not None:
        labels, must_name = [chosen], True
    elif must_name and not labels:  # no heading was understood, or none has been looked at yet
        varied = [at for at in texts if 2 * len({row.cell(at) for row in rows}) > len(rows)]
        labels = (name_columns(header, columns.values) if header else []) or varied
    labels = [at for at in labels if any(row.cell(at) for row in rows)]
    if names := _first_distinct(rows, labels):
        return places, as_ids(names[1])
    if not labels or not must_name:
        return places, None

    kept = _without_repeats(sheet, rows, [*labels, *columns.values])
    others = [] if chosen is not None else [at for at in texts if at not in labels]
    if names := _first_distinct(kept, labels):
        return places._replace(rows=kept), as_ids(names[1])
    if names := _first_distinct(kept, others):
        column = repr(header.cell(names[0])) if header and header.cell(names[0]) else names[0] + 1
        sheet.notes.append(f"Names repeat or are missing, so column {column} names the places.")
        return places._replace(rows=kept), names[1]
    best = max(labels, key=lambda at: len({row.cell(at) for row in kept}))
    return places._replace(rows=kept), _told_apart(sheet, kept, best)


def text_columns(places: Places) -> list[int]:
    sample = places.rows[:100]
    return [
        at
        for at in range(max(len(row.cells) for row in sample))
        if at not in places.columns.values
        and any(row.cell(at) and not is_number(row.cell(at)) for row in sample)
    ]


def find_place(namings: Sequence[list[str]], name: object, place: str, nouns: str) -> int:
    """The row that has this name in the first of `namings` that has it. `place` begins an error."""
    wanted = str(name).strip()
    for fold in (str, folded):
        for names in namings:
            rows = [row for row, each in enumerate(names) if fold(each) == fold(wanted)]
            if len(rows) > 1:
                ids = " or ".join(repr(namings[0][row]) for row in rows[:2])
                raise InputError(f"{place} {name!r} fits {len(rows)} {nouns}; give one, as {ids}")
            if rows:
                return rows[0]
    hint = suggestion(wanted, namings[0])
    if hint.startswith("choose") and len(namings[0]) > 30:
        hint = f"they are called {', '.join(namings[0][:3])} and so on"
    raise InputError(f"{place} {name!r} is none of its {nouns}; {hint}")


def _first_distinct(rows: list[Row], columns: list[int]) -> tuple[int, list[str]] | None:
    for column in columns:
        names = [row.cell(column) for row in rows]
        if all(names) and len(set(names)) == len(names):
            return column, names
    return None


def _without_repeats(sheet: Sheet, rows: list[Row], same: list[int]) -> list[Row]:
    """Copies of a row go, and so does a last row that returns to the first place."""
    first: dict[tuple[str, ...], Row] = {}
    for row in rows:
        first.setdefault(tuple(row.cells), row)
    kept = list(first.values())
    repeats = [(row, first[tuple(row.cells)]) for row in rows if first[tuple(row.cells)] is not row]
    if len(kept) > 2 and all(kept[0].cell(at) == kept[-1].cell(at) for at in same):
        is_only_repeat = _first_distinct(kept[:-1], same[:1]) is not None
        repeats += [(kept.pop(), kept[0])] if is_only_repeat else []
    for row, original in repeats[:5]:
        noun = sheet.row_noun
        sheet.notes.append(
            f"{noun.title()} {row.line} was skipped: it repeats {noun} {original.line}."
        )
    if len(repeats) > 5:
        sheet.notes.append(f"So were {len(repeats) - 5:,} more repeats.")
    return kept


def _told_apart(sheet: Sheet, rows: list[Row], column: int) -> list[str]:
    counts = Counter(row.cell(column) for row in rows)
    names, changed = [], []
    for row in rows:
        name = row.cell(column)
        if not name or counts[name] > 1:
            while name in counts:
                name = f"{name} ({sheet.row_noun} {row.line})".lstrip()
            changed.append(name)
        names.append(name)
    sheet.notes.append(f"Names that repeat or are missing were told apart, as {changed[0]!r:.80}.")
    return names
