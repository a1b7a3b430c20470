"""Takes a trainer's objects apart into JSON and arrays, and puts the values back."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from rlyard.contract import Weights


def capture(thing: Any, arrays: Weights) -> Any:
    """A tree of plain values, in which each array is a key of `arrays`."""
    if isinstance(thing, np.generic):
        return {"scalar": thing.item(), "type": thing.dtype.str}
    if thing is None or isinstance(thing, int | float | str):
        return thing
    if isinstance(thing, list):
        return [capture(item, arrays) for item in thing]
    if isinstance(thing, tuple):
        return {"tuple": capture(list(thing), arrays)}
    if isinstance(thing, dict):
        return {"pairs": [[capture(part, arrays) for part in pair] for pair in thing.items()]}
    if isinstance(thing, np.random.Generator):
        return {"generator": thing.bit_generator.state}
    if isinstance(thing, np.ndarray):
        key = str(len(arrays))
        arrays[key] = np.asarray(thing, order="C")
        return {"array": key}
    if _is_torch(thing, "Tensor"):
        return capture(thing.detach().cpu().numpy(), arrays) | {"device": str(thing.device)}
    return {"parts": {name: capture(part, arrays) for name, part in _parts(thing).items()}}


def restore(live: Any, saved: Any, arrays: Weights) -> Any:
    """Fills `live` in place wherever it can, since others may refer to it, and returns it."""
    if isinstance(saved, list):
        live = live if isinstance(live, list) else []
        olds = [*live, *[None] * len(saved)]
        live[:] = [restore(old, item, arrays) for old, item in zip(olds, saved, strict=False)]
        return live
    if not isinstance(saved, dict):
        return saved
    if "scalar" in saved:
        return np.dtype(saved["type"]).type(saved["scalar"])
    if "tuple" in saved:
        return getattr(live, "_make", tuple)(restore(list(live or ()), saved["tuple"], arrays))
    if "pairs" in saved:
        live = live if isinstance(live, dict) else {}
        pairs = [(restore(None, key, arrays), part) for key, part in saved["pairs"]]
        entries = {key: restore(live.get(key), part, arrays) for key, part in pairs}
        live.clear()
        live.update(entries)
        return live
    if "generator" in saved:
        live.bit_generator.state = saved["generator"]
        return live
    if "array" in saved:
        return _refill(live, arrays[saved["array"]], saved.get("device"))

    live = SimpleNamespace() if live is None else live
    olds_by_name = _parts(live)
    parts = {
        name: restore(olds_by_name.get(name), part, arrays) for name, part in saved["parts"].items()
    }
    if _is_torch(live, "Generator"):
        live.set_state(parts["state"])
    elif not _is_torch(live, "nn.Module"):  # whose state_dict shares the module's memory
        for name, part in parts.items():
            setattr(live, name, part)
        getattr(live, "resumed", lambda: None)()
    return live


def _parts(thing: Any) -> dict[str, Any]:
    if isinstance(thing, SimpleNamespace):
        return dict(vars(thing))
    if _is_torch(thing, "nn.Module"):
        return dict(thing.state_dict())
    if _is_torch(thing, "Generator"):
        return {"state": thing.get_state()}
    if not hasattr(thing, "CHECKPOINTED"):
        raise TypeError(
            f"a checkpoint cannot hold a {type(thing).__name__}: see Training.resumable"
        )
    return {name: getattr(thing, name) for name in thing.CHECKPOINTED}


def _refill(live: Any, array: Any, device: str | None) -> Any:
    saved = sys.modules["torch"].from_numpy(array).to(device) if device else array
    is_alike = _is_torch(live, "Tensor") if device else isinstance(live, np.ndarray)
    if not is_alike or (live.shape, live.dtype) != (saved.shape, saved.dtype):
        return saved
    (live.detach() if device else live)[...] = saved
    return live


def _is_torch(thing: Any, kind: str) -> bool:
    """Without importing torch, which takes seconds."""
    found: Any = sys.modules.get("torch")
    for name in kind.split("."):
        found = getattr(found, name, ())
    return isinstance(thing, found)
