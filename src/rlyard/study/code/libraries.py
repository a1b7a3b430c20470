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
# Other parts of torch, such as utils.cpp_extension, ask CUDA for its devices. That fixes which
# ones the process sees, and leaves CUDA of no use to its forks.
_PLAIN_IN_TORCH = ("", "nn", "optim", "distributions")


def preload(modules: Iterable[str]) -> None:
    """What they create lives to the end, and collecting garbage among it takes a second."""
    gc.disable()
    names = list(modules)
    for name in [*(name.partition(".")[0] for name in names), *names]:
        if _is_plain(name) and name not in sys.modules:
            with suppress(Exception):  # the stage's own import will say what is wrong
                importlib.import_module(name)
    if "numba" in sys.modules:
        _start_numba()
    gc.freeze()
    gc.enable()


def _is_plain(name: str) -> bool:
    library, part, *_ = f"{name}.".split(".")
    if library == "torch":
        return part in _PLAIN_IN_TORCH
    return library in _PLAIN and part != "cuda"  # Numba has such a part


@cache
def _start_numba() -> None:
    """It sets itself up at its first call, even one that comes from its cache."""
    sys.modules["numba"].njit(lambda: 0)()
