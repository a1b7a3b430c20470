"""Takes what users' code returns, be it a tensor, an array or a list, without importing torch."""

import sys
from typing import Any

import numpy as np


def as_array(value: Any) -> Any:
    """Turns any library's tensor or array into NumPy's, and leaves other values as they are."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        is_foreign = value.dtype == torch.bfloat16  # NumPy has no such type
        return (value.float() if is_foreign else value).numpy(force=True)
    return np.asarray(value) if hasattr(value, "__array__") else value


def as_plain(value: Any) -> Any:
    """Turns a tensor or an array into lists and numbers, and leaves other values as they are."""
    array = as_array(value)
    return array.tolist() if isinstance(array, np.ndarray) else array
