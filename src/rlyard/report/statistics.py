"""Means and differences, with errors that cover both the training seeds and the instances.

Seeds and instances are crossed random effects. The variances of the mean that come from each are
added, and Student's t is used with the degrees of freedom of Satterthwaite (1946) and Welch (1947).
Where the instances' scores are skewed, the interval is stretched on the side of their long tail.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

Scores = NDArray[np.float64]  # one task's values: a row for each seed, a column for each instance
LEVEL = 0.05
LEAST_SEEDS = 5  # for the verdicts that a rare failed seed would overturn
_NOISE = 1e-9  # of the scores' size: a difference of rounding is a tie, however steady it is
# So few seeds often agree by luck, which would hide how few they are. In the degrees of freedom
# alone, their variance counts this many times. tests/report/test_statistics.py shows the effect.
_CAUTION = {2: 10.0, 3: 3.0, 4: 2.0, 5: 1.5}
# Johnson's (1978) correction for skew comes to about 1, but a small sample shows too little skew.
_STRETCH = 2.0


class Interval(NamedTuple):
    estimate: float
    ci_low: float
    ci_high: float


class Spread(NamedTuple):
    """One part of a mean's variance."""

    variance: float
    freedom: float
    seeds: int = 0  # from how many it comes; 0 for the instances' part
    shared: float = 0.0  # more that was seen here, and is counted in the seeds' part
    noise: float = 0.0  # what more instances would shrink, of a seeds' part


@dataclass(frozen=True)
class Estimate:
    value: float
    spreads: tuple[Spread, ...]
    is_tie: bool = False  # the two sides have the same score on every instance and seed
    is_thin: bool = False  # two scores agree, and there is nothing else to judge the error by
    seeds: tuple[int, ...] = ()  # of each side
    instances: int = 0
    unseen: float = 0.0  # one differing instance's squared effect, times the share that tie
    skewness: float = 0.0  # of the value, from its instances; above 0 if their long tail is high

    @property
    def error(self) -> float:
        return math.sqrt(sum(part.variance for part in self.spreads))

    @property
    def freedom(self) -> float:
        seen = np.array([part.variance + part.shared for part in self.spreads])
        if not seen.any():
            return math.inf
        caution = np.array([_CAUTION.get(part.seeds, 1) for part in self.spreads])
        freedoms = np.array([part.freedom for part in self.spreads])
        shares = (weights / weights.sum() for weights in (seen, seen * caution))
        return min(float(1 / (share**2 / freedoms).sum()) for share in shares)

    @property
    def interval(self) -> Interval:
        return self.interval_at(LEVEL)

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of 0: the level at which the interval just reaches 0."""
        if not self.error:
            return float(not self.value)
        error = self.error * self._stretch(-1 if self.value > 0 else 1)
        return float(2 * stdtr(self.freedom, -abs(self.value) / error))

    def interval_at(self, level: float, is_guarded: bool = False) -> Interval:
        """A guarded one allows too for a difference so rare that it may not have been met yet."""
        unmet = float(ndtri(1 - level / 2)) ** 2 * self.unseen * is_guarded
        reach = math.sqrt(self.error**2 + unmet) * float(stdtrit(self.freedom, 1 - level / 2))
        low, high = (self.value + side * reach * self._stretch(side) for side in (-1, 1))
        return Interval(self.value, low, high)

    def guarded_reach(self, level: float) -> float:
        """Half the width of the guarded interval."""
        _, low, high = self.interval_at(level, is_guarded=True)
        return (high - low) / 2

    def is_within(self, margin: float, level: float, least_seeds: int = LEAST_SEEDS) -> bool:
        has_seeds = all(count == 1 or count >= least_seeds for count in self.seeds)
        _, low, high = self.interval_at(level, is_guarded=True)
        return has_seeds and -margin < low and high < margin

    @property
    def _instances_share(self) -> float:
        """Of the variance, that which shows between instances."""
        seen = sum(part.variance + part.shared for part in self.spreads if not part.seeds)
        return seen / self.error**2 if self.error else 0.0

    def _stretch(self, side: int) -> float:
        """How many times further the interval reaches above (1) or below (-1) the value.

        A sample that met too few of the rare large scores has both a low mean and a small error.
        """
        return 1 + _STRETCH * max(0.0, side * self.skewness)

    def resized(self, seeds: int, more_seeds: int, growth: int) -> "Estimate":
        """As it would be with `growth` times the instances, and `more_seeds` on each side that
        has `seeds`."""
        fewer, spreads = seeds / more_seeds, []
        for part in self.spreads:
            if part.seeds:
                count = more_seeds if part.seeds == seeds else part.seeds
                variance = max(0.0, part.variance - part.noise * (1 - 1 / growth))
                freedom = _freedom(count, 1 in self.seeds)
                spreads.append(Spread(variance * part.seeds / count, freedom, count))
            else:
                freedom = (part.freedom + 1) * growth - 1
                shared = part.shared * fewer / growth
                spreads.append(Spread(part.variance / growth, freedom, shared=shared))
        larger = replace(
            self,
            spreads=tuple(spreads),
            seeds=tuple(more_seeds if count == seeds else count for count in self.seeds),
            instances=self.instances * growth,
            unseen=self.unseen / growth**2,
        )
        share = larger._instances_share / self._instances_share if self._instances_share else 0.0
        return replace(larger, skewness=self.skewness * share**1.5 / math.sqrt(growth))


def mean_of(tasks: Sequence[Scores]) -> Estimate:
    """The mean over tasks of each task's mean."""
    return _estimate([(1, tasks)])


def difference_of(first: Sequence[Scores], second: Sequence[Scores]) -> Estimate:
    """first - second. Both meet the same instances; their seeds are unrelated."""
    return _estimate([(1, first), (-1, second)])


def equal_groups(problems: Mapping[str, str | None]) -> list[list[str]]:
    """Groups instances by their problem in a fixed suite, if each has as many, and several."""
    groups: dict[str | None, list[str]] = {}
    for name, problem in problems.items():
        groups.setdefault(problem, []).append(name)
    sizes = set(map(len, groups.values()))
    return [] if None in groups or len(sizes) > 1 or sizes == {1} else list(groups.values())


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment. A NaN is a test that was not made."""
    made = sorted((p, place) for place, p in enumerate(p_values) if not math.isnan(p))
    adjusted, highest = list(p_values), 0.0
    for rank, (p, place) in enumerate(made):
        adjusted[place] = highest = max(highest, min(1.0, p * (len(made) - rank)))
    return adjusted


def _estimate(sides: list[tuple[int, Sequence[Scores]]]) -> Estimate:
    tables = [table for _, tasks in sides for table in tasks]
    noise = _NOISE * float(np.median(np.abs(np.concatenate([t.ravel() for t in tables]))))
    count, spreads = len(sides[0][1]), []
    by_instance = [sum(sign * tasks[k].mean(0) for sign, tasks in sides) for k in range(count)]
    gaps = [np.asarray(means) for means in by_instance]
    counted = np.zeros(count)  # each task's residual variance, which the seeds' part has in it
    rows, instances = tuple(len(tasks[0]) for _, tasks in sides), sum(map(len, gaps))

    is_steady = all(np.ptp(table, axis=0).max() <= noise for table in tables)
    if len(sides) == 2 and is_steady and all(np.abs(gap).max() <= noise for gap in gaps):
        return Estimate(0.0, (), is_tie=True, seeds=rows, instances=instances)
    is_lopsided = len(sides) == 2 and 1 in rows
    # Scores that come in coarse steps tie by chance, so each is as uncertain as its rounding.
    rounding = [_step(pair) ** 2 / 12 for pair in zip(*(tasks for _, tasks in sides), strict=True)]
    rounding = rounding if len(sides) == 2 else [0.0] * count
    for _, tasks in sides:
        if (seeds := len(tasks[0])) > 1:
            residuals = np.array([_residual(table) for table in tasks]) / count**2
            seen = np.mean([table.mean(1) for table in tasks], 0).var(ddof=1) / seeds
            ties = sum(r / t.size for r, t in zip(rounding, tasks, strict=True)) / count**2
            floor, freedom = float(max(residuals.sum(), ties)), _freedom(seeds, is_lopsided)
            spreads.append(Spread(max(float(seen), floor), freedom, seeds, noise=floor))
            counted += residuals
    for gap, residual, ties in zip(gaps, counted, rounding, strict=True):
        if len(gap) > 1:
            seen = max(gap.var(ddof=1), ties) / len(gap) / count**2
            shared = float(min(seen, residual))
            spreads.append(Spread(float(seen - shared), len(gap) - 1, shared=shared))

    value = float(np.mean([gap.mean() for gap in gaps]))
    kept = tuple(s if s.variance > noise**2 else s._replace(variance=0.0) for s in spreads)
    is_even = is_steady and all(np.ptp(gap) <= noise for gap in gaps)
    is_thin = is_even and any(table.size == 2 for table in tables) and count == 1
    value = value if abs(value) > noise else 0.0
    moved = np.concatenate([gap[np.abs(gap) > noise] / len(gap) / count for gap in gaps])
    unseen = float(np.square(moved).mean()) * (1 - len(moved) / instances) if len(moved) else 0.0
    found = Estimate(value, kept, is_thin=is_thin, seeds=rows, instances=instances, unseen=unseen)
    terms = np.concatenate([(gap - gap.mean()) / len(gap) / count for gap in gaps])
    return replace(found, skewness=float(((terms / (found.error or math.inf)) ** 3).sum()))


def _residual(table: Scores) -> float:
    """The variance of the table's mean that belongs to no seed and to no instance."""
    seeds, instances = table.shape
    if instances == 1:
        return 0.0
    left = table - table.mean(0) - table.mean(1, keepdims=True) + table.mean()
    return float(np.square(left).sum() / ((seeds - 1) * (instances - 1) * table.size))


def _freedom(seeds: int, is_lopsided: bool) -> float:
    """Between equal methods that both have seeds, a skew cancels. Against a fixed method it does
    not, and t needs heavier tails. With three seeds there is no power to spare for that."""
    if not is_lopsided:
        return seeds - 1
    return 0.85 if seeds == 2 else max(2, seeds / 2 - 0.2)


def _step(tables: Sequence[Scores]) -> float:
    """The step in which all these scores differ, if they are whole hundredths; otherwise 0."""
    hundredths = 100 * np.unique(np.concatenate([table.ravel() for table in tables]))
    whole = np.round(hundredths)
    if np.abs(whole).max() > 1e12 or not np.allclose(hundredths, whole, rtol=1e-12, atol=0):
        return 0.0
    # Two scores alone show no step: 7.93 and -200 are not neighbours, as 0 and 1 or -1 and 1 are.
    steps = whole if len(whole) == 2 and whole.sum() else np.diff(whole)
    return float(np.gcd.reduce(steps.astype(np.int64), initial=0)) / 100
