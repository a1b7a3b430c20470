"""Loads the large libraries quickly."""

import gc
import importlib
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

# Importing these starts no thread and opens no device, so a process can be forked afterwards.
_PLAIN = (
    *("PIL", "cma", "gymnasium", "jinja2", "matplotlib", "numba", "numpy", "pandas"),
    *("safetensors", "scipy", "torch"),
)


def preload(modules: Iterable[str]) -> None:
    """What they create lives to the end, and collecting garbage among it takes a second."""
    gc.disable()
    for name in modules:
        if name.partition(".")[0] in _PLAIN and name not in sys.modules:
            with suppress(Exception):  # the stage's own import will say what is wrong
                importlib.import_module(name)
    if "numba" in sys.modules:
        _start_numba()
    gc.freeze()
    gc.enable()


@cache
def _start_numba() -> None:
    """It sets itself up at its first call, even one that comes from its cache."""
    sys.modules["numba"].njit(lambda: 0)()
