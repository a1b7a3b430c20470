"""Means with 95% bootstrap intervals that resample both the seeds and each task's instances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Scores = NDArray[np.float64]  # one task's values: a row for each seed, a column for each instance
Indices = NDArray[np.int64]
RESAMPLES = 2000


class Interval(NamedTuple):
    estimate: float
    ci_low: float
    ci_high: float


def mean_interval(tasks: Sequence[Scores]) -> Interval:
    """The mean over tasks of each task's mean."""
    return _bootstrap([(1, tasks)])


def difference_interval(first: Sequence[Scores], second: Sequence[Scores]) -> Interval:
    """first - second. Both meet the same resampled instances; their seeds are drawn apart."""
    return _bootstrap([(1, first), (-1, second)])


def _bootstrap(terms: list[tuple[int, Sequence[Scores]]]) -> Interval:
    # One sample of indices for each method's seeds, then one for each task: these are the strata.
    sizes = [len(tasks[0]) for _, tasks in terms] + [task.shape[1] for task in terms[0][1]]
    varied = [position for position, size in enumerate(sizes) if size > 1]

    def statistic(*drawn: Indices, axis: int = -1) -> Scores:
        shares = [np.ones((1, 1))] * len(sizes)  # SciPy refuses a sample of one
        for position, indices in zip(varied, drawn, strict=True):
            shares[position] = _shares(np.atleast_2d(indices))
        total = np.zeros(1)
        for (sign, tasks), seeds in zip(terms, shares, strict=False):
            for scores, instances in zip(tasks, shares[len(terms) :], strict=True):
                total = total + sign * (seeds * (instances @ scores.T)).sum(axis) / len(tasks)
        return total if drawn[0].ndim > 1 else total[0]

    estimate = float(sum(sign * np.mean([t.mean() for t in tasks]) for sign, tasks in terms))
    if not varied:
        return Interval(estimate, estimate, estimate)
    low, high = stats.bootstrap(
        [np.arange(sizes[position]) for position in varied],
        statistic,
        n_resamples=RESAMPLES,
        batch=500,
        vectorized=True,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return Interval(estimate, float(low), float(high))


def _shares(indices: Indices) -> Scores:
    """How much of each resample (a row) each original item makes up."""
    resamples, size = indices.shape
    flat = (indices.astype(np.int64) + size * np.arange(resamples)[:, None]).ravel()
    return np.bincount(flat, minlength=indices.size).reshape(indices.shape) / size
