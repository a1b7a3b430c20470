"""Where a route begins and ends."""

from dataclasses import dataclass

from rlyard.contract import InputError
from rlyard.families.tsp.files.tsplib import NamedInstance
from rlyard.files.tables.naming import find_place

Id = int | str


@dataclass(frozen=True)
class Ends:
    """By row. On an open route, None leaves that end to the search."""

    start: int | None = None
    end: int | None = None
    is_open: bool = False


def find_ends(problem: NamedInstance, start: Id | None, end: Id | None, is_open: bool) -> Ends:
    def row(name: Id | None, option: str) -> int | None:
        if name is None:
            return None
        namings = [[str(each) for each in problem.ids], *problem.aliases]
        return find_place(namings, name, f"{problem.source}: {option}", "cities")

    first, last = row(start, "the start"), row(end, "the end")
    if last is None or first != last:
        return Ends(first, last, bool(is_open) or last is not None)
    if is_open and len(problem.ids) > 1:
        raise InputError(f"{problem.source}: an open route cannot start and end at {start!r}")
    return Ends(first)
