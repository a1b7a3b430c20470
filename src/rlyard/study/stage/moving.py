"""Fits a checkpoint from one kind of device to a run on the other."""

from typing import Any


class Unplaceable(Exception):
    """On the CPU, nothing tells a tensor that follows the job's device from one that stays."""


def moved(saved: Any, live: Any, device: str) -> Any:
    """`saved` with each tensor on the device of its counterpart in `live`. Both are from `capture`.

    A tensor with no counterpart, such as an optimiser's momentum, goes to the CPU. On the way to a
    GPU it must belong to one of torch's modules or optimisers, which put it in its place.
    """

    def walk(saved: Any, live: Any, is_placed: bool) -> Any:
        if isinstance(saved, list):
            lives = [*(live if isinstance(live, list) else ()), *[None] * len(saved)]
            return [walk(item, own, is_placed) for item, own in zip(saved, lives, strict=False)]
        if not isinstance(saved, dict):
            return saved
        live = live if isinstance(live, dict) else {}
        if "array" in saved:
            if "device" not in saved:
                return saved
            if "device" not in live and not is_placed:
                raise Unplaceable
            return saved | {"device": live.get("device", "cpu")}
        if "pairs" in saved:
            own = {repr(key): part for key, part in live.get("pairs", ())}
            pairs = [[k, walk(part, own.get(repr(k)), is_placed)] for k, part in saved["pairs"]]
            return {"pairs": pairs}
        if "parts" in saved:
            parts, own = saved["parts"], live.get("parts", {})
            is_placed = is_placed or "places" in saved
            return {"parts": {n: walk(part, own.get(n), is_placed) for n, part in parts.items()}}
        return {key: walk(part, live.get(key), is_placed) for key, part in saved.items()}

    return walk(saved, live, is_placed=device == "cpu")
