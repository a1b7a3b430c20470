"""What a file says about its stops, in the file's own order, before any option applies."""

from dataclasses import dataclass, field

from rlyard.contract import InputError
from rlyard.families.vrp.problem.instance import Floats, Metric, Rounding
from rlyard.files.tables.limits import Limit
from rlyard.files.tables.naming import find_place
from rlyard.files.tables.sheet import Row

MOST_CUSTOMERS = 30_000
NOUNS = ("stop", "stops")
LIMIT = Limit(MOST_CUSTOMERS + 1, NOUNS, f"a depot and {MOST_CUSTOMERS:,} customers")
Id = int | str


@dataclass(kw_only=True)
class Stops:
    source: str  # what messages call the file
    ids: list[int] | list[str]
    aliases: list[list[str]] = field(default_factory=list)  # other columns that name the stops
    depots: list[int] = field(default_factory=list)  # the rows that are marked as one

    coordinates: Floats | None = None
    metric: Metric = "plane"
    rounding: Rounding = "none"  # the format's custom
    scale: int = 1  # it rounds to multiples of 1 / scale
    distances: Floats | None = None

    demands: Floats | None = None  # NaN where a cell is blank
    windows: Floats | None = None
    service: Floats | None = None
    has_clock: bool = False  # whether the windows were times of day, which are kept as minutes
    time_unit: float | None = None  # in minutes, where the file shows it
    windows_resemble: str | None = None  # if they have no unit, and do not look like minutes
    capacity: float | None = None
    vehicles: int | None = None
    is_open: bool = False

    header: list[str] = field(default_factory=list)  # of a table, whose rows follow
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what had to be assumed

    def __len__(self) -> int:
        return len(self.ids)

    def called(self, row: int) -> str:
        return f"stop {self.ids[row]!r:.60}"

    def error(self, row: int, cause: str) -> InputError:
        line = f", line {self.rows[row].line}" if self.rows else ""
        return InputError(f"{self.source}{line}: {self.called(row)} {cause}")

    def namings(self) -> list[list[str]]:
        return [[str(each) for each in self.ids], *self.aliases]

    def find(self, name: Id, option: str) -> int:
        """The row of the stop that an option names."""
        return find_place(self.namings(), name, f"{self.source}: {option}", NOUNS[1])
