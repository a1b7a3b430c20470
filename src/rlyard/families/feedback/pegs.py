"""The game: bags of pegs, and how a simulated teacher rates an attempt."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import InputError, suggestion
from rlyard.families.feedback.settings import COLOURS, Size

Floats = NDArray[np.float64]
LOWEST, HIGHEST, NOTCH = -1.0, 3.0, 0.1
LEVELS = round((HIGHEST - LOWEST) / NOTCH) + 1


class Pegs:
    """Bags go by their index in `bags`."""

    def __init__(self, size: Size) -> None:
        self.colours, self.pegs = size.colours, size.pegs
        self.bags = list(combinations_with_replacement(range(size.colours), size.pegs))
        counts = np.array([np.bincount(bag, minlength=size.colours) for bag in self.bags])
        self.shared = np.minimum(counts[:, None], counts).sum(2)  # [attempt, secret]

    def __len__(self) -> int:
        return len(self.bags)

    def rating(self, shared: Any, noise: float, rng: np.random.Generator) -> Any:
        wobble = noise * rng.standard_normal(np.shape(shared))
        exact = LOWEST + (HIGHEST - LOWEST) * shared / self.pegs
        return (exact + wobble).clip(LOWEST, HIGHEST).round(1) + 0.0  # never -0

    def name(self, bag: int) -> str:
        return " ".join(COLOURS[colour] for colour in self.bags[bag])

    def named(self, text: str) -> int:
        words, offered = text.replace(",", " ").lower().split(), COLOURS[: self.colours]
        for word in words:
            if word not in offered:
                raise InputError(f"{word!r} is not a colour here; {suggestion(word, offered)}")
        if len(words) != self.pegs:
            raise InputError(f"a bag has {self.pegs} pegs, and {text!r} has {len(words)}")
        return self.bags.index(tuple(sorted(map(offered.index, words))))


def level(rating: Any) -> Any:
    return np.rint((rating - LOWEST) / NOTCH).astype(int)
