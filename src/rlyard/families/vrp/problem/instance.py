"""An instance of the vehicle routing problem: one depot, and vehicles that are all alike."""

import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Places: TypeAlias = NDArray[np.integer[Any]]
Routes: TypeAlias = list[list[int]]  # each route's customers in order, without the depot

Metric: TypeAlias = Literal["plane", "great_circle"]
Rounding: TypeAlias = Literal["nearest", "dimacs", "none", "ceil", "floor"]
Ending: TypeAlias = Literal["depot", "open", "last"]

EARTH_RADIUS = 6371.0088  # the mean, in km


@dataclass(frozen=True, eq=False, kw_only=True)
class Instance:
    """Every array has a row for each place. Place 0 is the depot, and the customers follow it.

    The cost is the total distance. Units are the user's own, and have only to agree.
    """

    name: str
    demands: Floats  # those of the depot and of an end place are ignored
    capacity: float = math.inf
    vehicles: int | None = None  # the most routes; None for any number

    coordinates: Floats | None = None  # x and y; on a great circle, latitude and longitude
    metric: Metric = "plane"  # a great circle gives km
    rounding: Rounding = "none"  # of each leg from coordinates; dimacs cuts it to one decimal
    scale: int = 1  # legs are rounded to multiples of 1 / scale, as by LKH's SCALE

    # Row to column. They overrule the coordinates, and inf in either forbids the leg.
    distances: Floats | None = None
    durations: Floats | None = None
    speed: float = 1.0  # without `durations`, a leg takes its distance over this

    # The earliest and latest start of service; the latest may be inf. An early vehicle waits.
    # Vehicles are ready when the depot opens, and have to reach their end before that closes.
    windows: Floats | None = None
    service: Floats | None = None  # the depot's is spent before leaving

    # Routes end at the depot, at their last customer, or at the last place, which is then no
    # customer. Open routes are not bound by the depot's closing time.
    ending: Ending = "depot"

    def __post_init__(self) -> None:
        if self.coordinates is None and self.distances is None:
            raise ValueError(f"{self.name}: an instance needs coordinates or distances")
        size = len(self.demands)
        shapes = {
            "demands": (size,),
            "coordinates": (size, 2),
            "distances": (size, size),
            "durations": (size, size),
            "windows": (size, 2),
            "service": (size,),
        }
        for field, shape in shapes.items():
            if (given := getattr(self, field)) is not None:
                array = np.ascontiguousarray(given, dtype=np.float64)
                if array.shape != shape:
                    raise ValueError(f"{self.name}: {field} has shape {array.shape}, not {shape}")
                object.__setattr__(self, field, array)

    def __len__(self) -> int:
        """The number of places."""
        return len(self.demands)

    @property
    def steps_a_unit(self) -> int:
        """How many of the steps to which legs are rounded make one unit of length."""
        return 10 if self.rounding == "dimacs" else self.scale

    @property
    def customers(self) -> range:
        return range(1, len(self) - (self.ending == "last"))

    @property
    def end(self) -> int | None:
        """The place at which routes end, or None if they are open."""
        return {"depot": 0, "open": None, "last": len(self) - 1}[self.ending]
