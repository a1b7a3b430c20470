"""Named state that Python and Numba share: a class's annotations lay out one NumPy record.

A record reaches a kernel as a single pointer, which makes calls quick to compile and to run. The
price is a fixed capacity. There are two, and the kernels compile once for each that is used.
"""

from functools import cache
from typing import Annotated, Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from rlyard.families.bbo.problem.box import Array

USUAL_VARIABLES, MOST_VARIABLES = 100, 500
LARGEST_POPULATION = 256

Vector = Annotated[Array, np.float64, "variables"]
Matrix = Annotated[Array, np.float64, "variables", "variables"]
Points = Annotated[Array, np.float64, "points", "variables"]
PerPoint = Annotated[Array, np.float64, "points"]
Order = Annotated[NDArray[np.int64], np.int64, "points"]


class State:
    """Every field starts at 0. Kernels are given `record`, and use the same names."""

    record: Any

    def __init_subclass__(cls) -> None:
        for name, hint in _hints(cls).items():
            setattr(cls, name, _accessor(name, None if get_args(hint) else hint))

    def __init__(self, dimension: int) -> None:
        self._capacity = USUAL_VARIABLES if dimension <= USUAL_VARIABLES else MOST_VARIABLES
        layout = _layout(type(self), self._capacity)  # type: ignore[arg-type]
        self._words = np.zeros(layout.itemsize // 8, np.uint64)
        self.record = self._words.view(layout)[0]

    def __getstate__(self) -> tuple[int, NDArray[np.intp], NDArray[np.uint64]]:
        """Most of the capacity is unused, and is left out."""
        used = np.flatnonzero(self._words)
        return self._capacity, used, self._words[used]

    def __setstate__(self, saved: tuple[int, NDArray[np.intp], NDArray[np.uint64]]) -> None:
        State.__init__(self, saved[0])
        self._words[saved[1]] = saved[2]


def _hints(state: type) -> dict[str, Any]:
    hints = get_type_hints(state, include_extras=True)
    return {name: hints[name] for name in state.__annotations__}


@cache
def _layout(state: type, variables: int) -> np.dtype[np.void]:
    # Central differences ask for two points for each variable.
    sizes = {"variables": variables, "points": max(LARGEST_POPULATION, 2 * variables)}
    fields = []
    for name, hint in _hints(state).items():
        kind, *shape = get_args(hint)[1:] or [hint]
        fields.append((name, kind, tuple(sizes.get(size, size) for size in shape)))
    return np.dtype(fields, align=True)


def _accessor(name: str, scalar: type | None) -> property:
    def read(state: State) -> Any:
        return scalar(state.record[name]) if scalar else state.record[name]

    def write(state: State, value: Any) -> None:
        state.record[name] = value

    return property(read, write)
