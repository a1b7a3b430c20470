"""Tests a family's stated claims: a measure of one method, its interval, and a tolerance."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlyard.contract import InputError, suggestion
from rlyard.report.scoreboard import Scoreboard
from rlyard.report.statistics import (
    LEVEL,
    Estimate,
    Interval,
    Scores,
    difference_of,
    equal_groups,
    mean_of,
)

HOLDS, FAILS, OPEN = "holds", "does not hold", "open"
_RESAMPLES = 2000
Row = dict[str, Any]
Stratum = Callable[[str, str], str | None]  # for a task and an instance, its problem in a suite


def judge_claims(
    family: str, board: Scoreboard, claims: Mapping[str, Row], stratum: Stratum
) -> list[Row]:
    """`claims` are as in params.yaml, with every default filled in."""
    return [
        {"family": family, "claim": name}
        | _Trial(f"params.yaml: {family}.claims.{name}", claim, board, stratum).row()
        for name, claim in claims.items()
    ]


def meets(claim: Row, value: float) -> bool:
    """Tells whether the value is within the tolerance. A gain that has none must be above 0."""
    if claim["under"] is not None:
        return bool(value < claim["under"])
    return bool(value > 0 if claim["at_least"] is None else value >= claim["at_least"])


@dataclass
class _Trial:
    place: str  # of the claim, for errors
    claim: Row
    board: Scoreboard
    stratum: Stratum

    def __post_init__(self) -> None:
        self.metric = self.claim["metric"] or self.board.main_metric
        known = self.board.tasks(self.metric)
        is_absent = not set(self.claim["tasks"]) <= set(known)
        key = "stand_in" if is_absent and self.claim["stand_in"] else "tasks"
        for task in self.claim[key]:
            if task not in known:
                cause = f"no task with {self.metric} is {task}; {suggestion(task, known)}"
                raise InputError(f"{self.place}.{key}: {cause}")
        self.lacking = self.claim["tasks"] if key == "stand_in" else []
        self.tasks = [p for task in self.claim[key] for p in self.board.parts(task, self.metric)]

    def row(self) -> Row:
        claim = self.claim
        ours, lack = self._measure("method")
        ends = {meets(claim, end) for end in ours}
        verdict = OPEN if lack or len(ends) > 1 else HOLDS if True in ends else FAILS
        tables = self._tables("method")
        row = claim | ours._asdict() | (self._contest() if claim["rival"] else {})
        return row | {
            "metric": self.metric,
            "label": self.board.metrics[self.metric].label,
            "tasks": " ".join(self.tasks),
            "lacking": " ".join(self.lacking),
            "verdict": verdict,
            "estimate_meets": meets(claim, ours.estimate),
            "advice": lack,
            "seeds": len(tables[0]),
            "instances": sum(table.shape[1] for table in tables),
            "cpu_seconds": self._seconds("method"),
        }

    def _measure(self, side: str) -> tuple[Interval, str]:
        """The claim's measure for its method or its rival, and what it lacks for a verdict."""
        measure, tables = self.claim["measure"], self._tables(side)
        if measure in ("mean", "matches"):
            found = mean_of(tables)
            lack = self.board.lack([self.claim[side]], [tables], found)
            return found.interval if measure == "mean" else self._matches(), lack
        if measure == "gain":
            found, lack = self._lead(side, "against")
            return found.interval, lack

        # The delta method: a ratio of means errs as (ours - ratio * theirs) / their mean does.
        theirs = self._tables("against")
        if min(table.mean() for table in theirs) <= 0:
            cause = f"a per cent needs a mean above 0, which {self.claim['against']} lacks"
            raise InputError(f"{self.place}.measure: {cause}; use gain")
        scaled = [ours / other.mean() for ours, other in zip(tables, theirs, strict=True)]
        expected = [a.mean() * b / b.mean() for a, b in zip(scaled, theirs, strict=True)]
        ratio = float(np.mean([table.mean() for table in scaled]))
        gain, *ends = (
            100 * self.board.sign(self.metric) * (1 - ratio - error)
            for error in difference_of(scaled, expected).interval
        )
        return Interval(gain, *sorted(ends)), self._lead(side, "against")[1]

    def _contest(self) -> Row:
        """Sets the method beside its rival, in the measure's own units."""
        lead, lack = self._lead("method", "rival")
        _, low, high = lead.interval
        standing = "better" if low > 0 else "worse" if high < 0 else "undecided"
        theirs = self._measure("rival")[0]
        return {
            **{f"rival_{key}": value for key, value in theirs._asdict().items()},
            **{f"lead_{key}": value for key, value in lead.interval._asdict().items()},
            "rival_cpu_seconds": self._seconds("rival"),
            "standing": "undecided" if lack else "equal" if lead.is_tie else standing,
        }

    def _lead(self, side: str, other: str) -> tuple[Estimate, str]:
        """By how much the first is the better, over the same instances."""
        sides = [self._tables(side), self._tables(other)]
        if self.claim["measure"] == "percent_gain":  # so that no task counts more for its scale
            scales = [table.mean() / 100 for table in self._tables("against")]
            sides = [[t / s for t, s in zip(tables, scales, strict=True)] for tables in sides]
        found = difference_of(*sides[:: -self.board.sign(self.metric)])
        return found, self.board.lack([self.claim[side], self.claim[other]], sides, found)

    def _matches(self) -> Interval:
        """Counts the published means that ours are near. The interval is a bootstrap over seeds
        and instances, since a count of near misses has no variance to add up."""
        tables: dict[str | None, Scores] = {}
        for task in self.tasks:
            table = self.board.table(task, self.claim["method"], self.metric)
            problems = np.array([self.stratum(task, name) or task for name in table.columns])
            tables |= {name: table.to_numpy()[:, problems == name] for name in problems.tolist()}
        draw, factor = np.random.default_rng(0), self.claim["factor"]
        seeds = len(next(iter(tables.values())))
        rows = draw.integers(seeds, size=(_RESAMPLES, seeds, 1))
        counts = np.zeros(1 + _RESAMPLES)
        for problem, figure in self.claim["published"].items():
            if problem not in tables:
                hint = suggestion(problem, map(str, tables))
                raise InputError(f"{self.place}.published: no problem is {problem}; {hint}")
            scores = tables[problem]
            columns = draw.integers(scores.shape[1], size=(_RESAMPLES, 1, scores.shape[1]))
            means = np.append(scores.mean(), scores[rows, columns].mean(axis=(1, 2)))
            counts += (figure / factor <= means) & (means <= figure * factor)
        low, high = np.quantile(counts[1:], [LEVEL / 2, 1 - LEVEL / 2], method="nearest")
        return Interval(float(counts[0]), float(min(low, counts[0])), float(max(high, counts[0])))

    def _tables(self, side: str) -> Sequence[Scores]:
        """One for each task, or for each problem of a fixed suite, which is no random sample."""
        method, found = self.claim[side], []
        for task in self.tasks:
            if method not in (ran := self.board.methods_on(task, self.metric)):
                cause = f"no method on {task} is {method}; {suggestion(method, ran)}"
                raise InputError(f"{self.place}.{side}: {cause}")
            table = self.board.table(task, method, self.metric)
            groups = equal_groups({name: self.stratum(task, name) for name in table.columns})
            groups = groups if len(self.tasks) == 1 else []  # or tasks would weigh unequally
            found += [table[names].to_numpy() for names in groups or [table.columns]]
        return found

    def _seconds(self, side: str) -> float:
        return sum(self.board.cpu_seconds(t, self.claim[side], self.metric) for t in self.tasks)
