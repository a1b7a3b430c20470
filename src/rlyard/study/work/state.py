"""Takes a trainer's objects apart into JSON and arrays, and puts the values back."""

import dataclasses
import random
import sys
import zlib
from collections import deque
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import Weights

_KEEP = {"keep": True}  # for what the code makes anew, and no step changes


def capture(thing: Any, arrays: Weights, is_torchs: bool = False) -> Any:
    """A tree of plain values, in which each array is a key of `arrays`.

    Inside a state_dict, which `is_torchs` marks, what cannot be saved is left as it is.
    """
    if isinstance(thing, np.generic):
        if thing.dtype.kind not in "biuf" or thing.itemsize > 8:  # JSON has no such value
            return {"element": capture(np.asarray(thing), arrays)}
        return {"scalar": thing.item(), "type": thing.dtype.str}
    if thing is None or isinstance(thing, int | float | str):
        return thing
    if isinstance(thing, list):
        return [capture(item, arrays, is_torchs) for item in thing]
    if isinstance(thing, tuple | deque | set):
        kind = next(kind for kind in (tuple, deque, set) if isinstance(thing, kind))
        return {kind.__name__: capture(list(thing), arrays, is_torchs)}
    if isinstance(thing, dict):
        return {"pairs": [capture(list(pair), arrays, is_torchs) for pair in thing.items()]}
    if isinstance(thing, np.ndarray):
        _check_array(thing)
        key = str(len(arrays))
        arrays[key] = np.asarray(thing, order="C")
        return {"array": key}
    if _is_torch(thing, "nn.parameter.UninitializedTensorMixin"):  # of a lazy layer
        return _KEEP
    if _is_torch(thing, "Tensor"):
        tensor, facts = thing.detach().cpu(), {"device": str(thing.device)}
        if tensor.is_sparse:
            tensor, facts = tensor.to_dense(), facts | {"sparse": str(tensor.sparse_dim())}
        is_foreign = tensor.dtype == sys.modules["torch"].bfloat16  # NumPy has no such type
        facts["dtype"] = str(tensor.dtype).removeprefix("torch.")
        return capture((tensor.float() if is_foreign else tensor).numpy(), arrays) | facts
    if (parts := _parts(thing)) is not None:
        is_torchs = is_torchs or hasattr(thing, "state_dict")
        tree = {"parts": {name: capture(part, arrays, is_torchs) for name, part in parts.items()}}
        is_placing = _is_torch(thing, "nn.Module") or _is_torch(thing, "optim.Optimizer")
        return tree | {"places": True} if is_placing else tree
    if is_torchs and (callable(thing) or _is_torch(thing, "dtype") or _is_torch(thing, "device")):
        return _KEEP
    raise TypeError(f"a checkpoint cannot hold a {type(thing).__name__}: see Training.resumable")


def restore(live: Any, saved: Any, arrays: Weights) -> Any:
    """Fills `live` in place wherever it can, since others may refer to it, and returns it."""
    if isinstance(saved, list):
        live = live if isinstance(live, list) else []
        olds = [*live, *[None] * len(saved)]
        live[:] = [restore(old, item, arrays) for old, item in zip(olds, saved, strict=False)]
        return live
    if not isinstance(saved, dict):
        return saved
    if saved == _KEEP:
        return live
    if "scalar" in saved:
        return np.dtype(saved["type"]).type(saved["scalar"])
    if "element" in saved:
        return restore(None, saved["element"], arrays)[()]
    if "tuple" in saved:
        return getattr(live, "_make", tuple)(restore(list(live or ()), saved["tuple"], arrays))
    if "deque" in saved or "set" in saved:
        items = restore(None, saved.get("deque", saved.get("set")), arrays)
        live = live if live is not None else deque() if "deque" in saved else set()
        live.clear()
        (live.extend if "deque" in saved else live.update)(items)
        return live
    if "pairs" in saved:
        live = live if isinstance(live, dict) else {}
        pairs = [(restore(None, key, arrays), part) for key, part in saved["pairs"]]
        entries = {key: restore(live.get(key), part, arrays) for key, part in pairs}
        live.clear()
        for key, entry in entries.items():  # a Counter's update would add
            live[key] = entry
        return live
    if "array" in saved:
        return _refill(live, arrays[saved["array"]], saved)

    live = SimpleNamespace() if live is None else live
    olds_by_name = _parts(live) or {}
    parts = {
        name: restore(olds_by_name.get(name), part, arrays) for name, part in saved["parts"].items()
    }
    _put_parts(live, parts)
    return live


def _check_array(array: NDArray[Any]) -> None:
    if array.dtype.hasobject:
        raise TypeError(
            f"a checkpoint cannot hold an array of dtype {array.dtype}, whose items are objects:"
            " keep them in a list, or give the array a dtype of fixed size"
        )
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a checkpoint cannot hold a masked array: keep its data and mask apart")


def _parts(thing: Any) -> dict[str, Any] | None:
    if hasattr(thing, "CHECKPOINTED"):
        return {name: getattr(thing, name) for name in thing.CHECKPOINTED}
    if _is_torch(thing, "nn.Module"):
        return {
            "state": thing.state_dict(),
            "modes": [inner.training for inner in thing.modules()],
            "frozen": [not weight.requires_grad for weight in thing.parameters()],
            "gradients": [weight.grad for weight in thing.parameters()],  # they may be adding up
        }
    if hasattr(thing, "state_dict") and hasattr(thing, "load_state_dict"):
        return {"state": thing.state_dict()}
    if isinstance(thing, np.random.Generator):
        return {"state": thing.bit_generator.state}
    if isinstance(thing, np.random.RandomState) or _is_torch(thing, "Generator"):
        return {"state": thing.get_state()}
    if isinstance(thing, random.Random):
        return {"state": thing.getstate()}
    if isinstance(thing, SimpleNamespace):
        return dict(vars(thing))
    if dataclasses.is_dataclass(thing) and not isinstance(thing, type):
        return {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    return None


def _put_parts(live: Any, parts: dict[str, Any]) -> None:
    is_listed = hasattr(live, "CHECKPOINTED")
    if not is_listed and hasattr(live, "load_state_dict"):
        live.load_state_dict(parts["state"])
        if _is_torch(live, "nn.Module"):
            for inner, is_training in zip(live.modules(), parts["modes"], strict=True):
                inner.training = is_training
            weights = zip(live.parameters(), parts["frozen"], parts["gradients"], strict=True)
            for weight, is_frozen, gradient in weights:
                weight.requires_grad = not is_frozen
                weight.grad = None if gradient is None else gradient.to(weight.device)
    elif isinstance(live, np.random.Generator):
        live.bit_generator.state = parts["state"]
    elif _is_torch(live, "Generator") and len(parts["state"]) != len(live.get_state()):
        live.manual_seed(zlib.crc32(parts["state"].numpy()))  # the other device's algorithm
    elif isinstance(live, np.random.RandomState) or _is_torch(live, "Generator"):
        live.set_state(parts["state"])
    elif isinstance(live, random.Random):
        live.setstate(parts["state"])
    else:
        for name, part in parts.items():
            (setattr if is_listed else object.__setattr__)(live, name, part)  # it may be frozen
        getattr(live, "resumed", lambda: None)()


def _refill(live: Any, array: Any, facts: dict[str, str]) -> Any:
    saved, device = array, facts.get("device")
    if device:
        torch = sys.modules["torch"]
        saved = torch.from_numpy(array).to(device, getattr(torch, facts["dtype"]))
        if "sparse" in facts:
            return saved.to_sparse(int(facts["sparse"]))
        if _is_torch(live, "nn.parameter.UninitializedTensorMixin"):
            return saved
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
