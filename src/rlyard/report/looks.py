"""The rule that decides a question in at most four looks, and what to buy between them.

A difference here is positive if the method is better. docs/verdicts.md gives the reasons.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from rlyard.report.statistics import LEAST_SEEDS, Estimate

LEVELS = (0.02, 0.01, 0.01, 0.01)  # of each look; their sum is the question's error rate
SEEDS = (3, 5, 8, 12, 18, 27, 40)
GROWTH = (1, 2, 4, 8, 16, 32)
INSTANCES_FOR_IDENTICAL = 300  # then they differ on under 1% of instances, with 95% confidence
Answer = Literal["better", "worse", "same", "identical", "open"]


class Look(NamedTuple):
    seeds: int
    growth: int  # times the first round's instances


@dataclass(frozen=True)
class Rule:
    margin: float | None
    can_grow: bool = True  # whether there are more instances to be had
    is_seeded: bool = True  # whether either side can have more seeds

    def verdict(self, gain: Estimate, level: float, least_seeds: int = LEAST_SEEDS) -> Answer:
        if gain.is_tie:
            is_enough = gain.instances >= INSTANCES_FOR_IDENTICAL or not self.can_grow
            return "identical" if is_enough else "open"
        if self.margin and gain.is_within(self.margin, level, least_seeds):
            return "same"
        _, low, high = gain.interval_at(level)
        if low <= 0 <= high:
            return "open"
        winner, loser = gain.seeds if gain.value > 0 else gain.seeds[::-1]
        if loser == 1 and 1 < winner < least_seeds:  # its rare bad seed may not have been met
            return "open"
        return "better" if gain.value > 0 else "worse"

    def lacks_only_seeds(self, gain: Estimate, level: float) -> bool:
        return self.verdict(gain, level) == "open" != self.verdict(gain, level, least_seeds=0)

    def larger_than(self, look: Look) -> list[Look]:
        seeds = [look.seeds, *(n for n in SEEDS if n > look.seeds and self.is_seeded)]
        growth = [look.growth, *(g for g in GROWTH if g > look.growth and self.can_grow)]
        return [Look(*size) for size in product(seeds, growth)][1:]

    def next_look(
        self,
        gain: Estimate,
        look: Look,
        levels: Sequence[float],
        price: Callable[[Look], float],
        budget: float,
    ) -> Look | None:
        """The cheapest that narrows the interval enough, or else the best that can be afforded.

        `levels` are those of the looks that are left.
        """
        if not levels:
            return None
        level = levels[0]
        options = [
            size for size in sorted(self.larger_than(look), key=price) if price(size) <= budget
        ]
        is_near = gain.is_tie or self.lacks_only_seeds(gain, level)
        if is_near and (deciding := self.first_to_decide(gain, look, level, options)):
            return deciding
        if len(levels) == 1 and self.is_seeded:  # the last look must be able to give any verdict
            options = [size for size in options if size.seeds >= LEAST_SEEDS]
        now = gain.guarded_reach(level)
        # Under half the margin every interval decides, so there is no point in aiming much lower.
        target = max(0.5 * now, min(0.45 * (self.margin or 0), 0.8 * now))
        best, narrowest = None, 0.9 * now
        for size in options if now else ():
            reach = _forecast(gain, look, size).guarded_reach(level)
            if reach <= target:
                return size
            if reach < narrowest:
                best, narrowest = size, 0.98 * reach
        return best

    def first_to_decide(
        self, gain: Estimate, look: Look, level: float, options: Sequence[Look]
    ) -> Look | None:
        """The first of `options` that would decide, if the difference is as it seems."""
        for size in options:
            if self.verdict(_forecast(gain, look, size), level) != "open":
                return size
        return None


def _forecast(gain: Estimate, look: Look, size: Look) -> Estimate:
    return gain.resized(look.seeds, size.seeds, size.growth // look.growth)
