"""Named state that Python and Numba share: a class's annotations lay out one NumPy record.

A record reaches a kernel as a single pointer, which makes calls quick to compile and to run. The
price is a fixed capacity: an array is as long as the largest problem needs.
"""

from typing import Annotated, Any, ClassVar, get_args, get_type_hints

import numpy as np
from numba import njit
from numpy.typing import NDArray

MOST_VARIABLES = 100
MOST_POINTS = 256  # of one ask

Array = NDArray[np.float64]
Vector = Annotated[Array, np.float64, MOST_VARIABLES]
Matrix = Annotated[Array, np.float64, MOST_VARIABLES, MOST_VARIABLES]
Points = Annotated[Array, np.float64, MOST_POINTS, MOST_VARIABLES]
PerPoint = Annotated[Array, np.float64, MOST_POINTS]
Order = Annotated[NDArray[np.int64], np.int64, MOST_POINTS]

# Sums may be reordered, which lets loops use vector instructions. NaN and infinity keep their rules.
_OPTIONS = {
    "cache": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
kernel = njit(**_OPTIONS)
inner = njit(**_OPTIONS, no_cpython_wrapper=True)  # only other kernels may call these


class State:
    """Every field starts at 0. Kernels are given `record`, and use the same names."""

    layout: ClassVar[np.dtype[np.void]]
    record: Any

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields = [_field(name, hints[name]) for name in cls.__annotations__]
        cls.layout = np.dtype(fields, align=True)
        for name, _, shape in fields:
            setattr(cls, name, _accessor(name, None if shape else hints[name]))

    def __init__(self) -> None:
        self._words = np.zeros(self.layout.itemsize // 8, np.uint64)
        self.record = self._words.view(self.layout)[0]

    def __getstate__(self) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        """Most of the capacity is unused, and is left out."""
        used = np.flatnonzero(self._words)
        return used, self._words[used]

    def __setstate__(self, saved: tuple[NDArray[np.intp], NDArray[np.uint64]]) -> None:
        State.__init__(self)
        self._words[saved[0]] = saved[1]


def _field(name: str, hint: Any) -> tuple[str, Any, tuple[int, ...]]:
    if hint in (int, float, bool):
        return name, hint, ()
    _, kind, *shape = get_args(hint)
    return name, kind, tuple(shape)


def _accessor(name: str, scalar: type | None) -> property:
    def read(state: State) -> Any:
        return scalar(state.record[name]) if scalar else state.record[name]

    def write(state: State, value: Any) -> None:
        state.record[name] = value

    return property(read, write)
