"""The least initiation interval on given units, or the least area at a given interval."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from rlyard.contract import InputError
from rlyard.families.hls.problem.design import Design
from rlyard.families.hls.problem.graph import Ints, shown_cycle
from rlyard.families.hls.search.loops.body import LONGEST_II, Body
from rlyard.families.hls.search.loops.exact import Prover
from rlyard.families.hls.search.loops.iterative import iterative

DEFAULT = "modulo"
PROOF_WORK = {DEFAULT: 2.0, "iterative_modulo": 0.0, "cp_sat": 10.0}  # by method
ATTEMPTS = (4, 40)  # of the heuristic on one interval and allocation, by the graph's size
ATTEMPT_STEPS = 8000  # operations and edges, over those attempts


class Pipeline(NamedTuple):
    starts: list[int]
    ii: int
    bound: float  # on the interval if the units were given, and otherwise on the area


class PipelineSearch:
    def __init__(self, design: Design, method: str, seconds: float | None, seed: int) -> None:
        self.body = body = Body(design)
        self.name, self.rng = design.graph.name, np.random.default_rng(seed)
        self.prover = Prover(body, PROOF_WORK[method], seconds, seed)
        self.shortens = method == "cp_sat"
        self.attempts = int(np.clip(ATTEMPT_STEPS // (len(body) + len(body.edges)), *ATTEMPTS))

    def least_interval(self, units: Ints) -> Pipeline:
        """A longer interval can fail where a shorter one fits, so each needs a proof of its own."""
        bound = ii = self._least_possible(units)
        while (starts := self._heuristic(ii, units)) is None:
            ii += 1 + (ii - bound) // 4
        for shorter in range(bound, ii):
            if not self.prover.can_go_on:
                break
            answer = self.prover.any_schedule(shorter, units, 1 if shorter == ii - 1 else 0.5)
            if answer.starts:
                return Pipeline(
                    self._shortened(shorter, answer.starts, units, True), shorter, bound
                )
            if answer.is_proven and shorter == bound:
                bound += 1
        return Pipeline(self._shortened(ii, starts, units), ii, bound)

    def at_interval(self, ii: int, units: Ints) -> Pipeline:
        self._require_recurrences_fit(ii)
        body = self.body
        if ii < (needed := body.resource_bound(units)):
            k = int((body.work / units.clip(1)).argmax())
            raise InputError(
                f"{self.name}: no schedule has an ii of {ii}, because the resource bound is"
                f" {needed}: the class {body.design.classes[k]} has {body.work[k]} cycles of work"
                f" in each iteration, and {units[k]} of its units"
            )
        bound = self._least_possible(units)
        if starts := self._heuristic(ii, units):
            return Pipeline(self._shortened(ii, starts, units), ii, bound)
        answer = self.prover.any_schedule(ii, units, 1) if self.prover.can_go_on else None
        if answer and answer.starts:
            return Pipeline(self._shortened(ii, answer.starts, units, True), ii, bound)
        outcome = "exists" if answer and answer.is_proven else "was found, though one may exist"
        raise InputError(
            f"{self.name}: on these units no schedule with an ii of {ii} {outcome}; the resource"
            f" bound is {needed} and the recurrence bound {body.recurrence.bound}. Leave out --ii"
            " to search for the least"
        )

    def least_area(self, ii: int | None, deadline: int | None) -> Pipeline:
        """With no `ii`, at the least interval that any number of units can reach."""
        body, design = self.body, self.body.design
        ii = self._interval_for(ii, deadline)
        if deadline is not None and deadline >= design.serial_latency + len(body) * ii:
            deadline = None  # it cannot bind
        plenty = body.counts * -(-body.busy // ii)
        low = np.where(design.areas > 0, -(-body.work // ii), plenty)
        bound = design.area(low)
        starts = self._heuristic(ii, low, deadline) or self._fewer_units(ii, low, deadline)

        def area(schedule: list[int]) -> float:
            return design.area(body.units(schedule, ii))

        is_rough = False
        if area(starts) > bound and self.prover.can_go_on:
            answer = self.prover.least_area(ii, low, plenty, deadline)
            if answer.starts and area(answer.starts) < area(starts):
                starts, is_rough = answer.starts, True
            if answer.starts and answer.is_proven:
                bound = area(starts)
        return Pipeline(self._shortened(ii, starts, body.units(starts, ii), is_rough), ii, bound)

    def _fewer_units(self, ii: int, low: Ints, deadline: int | None) -> list[int]:
        """Bisects each class down from the units of the earliest starts, the dearest first."""
        body = self.body
        best = body.earliest(ii)
        units = np.maximum(low, body.units(best, ii))
        for k in np.argsort(-body.design.areas, kind="stable"):
            failing = low[k] - 1
            while units[k] - failing > 1:
                trial = units.copy()
                trial[k] = (failing + units[k]) // 2
                if starts := self._heuristic(ii, trial, deadline):
                    best, units = starts, trial
                else:
                    failing = trial[k]
        return best

    def _interval_for(self, ii: int | None, deadline: int | None) -> int:
        body = self.body
        least = max(1, body.recurrence.bound) if ii is None else ii
        self._require_recurrences_fit(least)
        if deadline is None or (latency := body.latency(body.earliest(least))) <= deadline:
            return least
        if ii is not None:
            raise InputError(
                f"{self.name}: no schedule meets a deadline of {deadline} at an ii of {ii}, because"
                f" an iteration then takes {latency} cycles"
            )
        longer = range(least, body.design.critical_path + 1)
        return least + bisect_left(
            longer, True, key=lambda n: body.latency(body.earliest(n)) <= deadline
        )

    def _require_recurrences_fit(self, ii: int) -> None:
        self._require_within_limit(ii)
        bound, cycle = self.body.recurrence
        if ii < bound:
            ids = [self.body.design.graph.ids[i] for i in [*cycle, cycle[0]]]
            raise InputError(
                f"{self.name}: no schedule has an ii of {ii}, because the recurrence bound is"
                f" {bound}, from the cycle {shown_cycle(ids)}"
            )

    def _require_within_limit(self, ii: int) -> None:
        if ii > LONGEST_II:
            raise InputError(f"{self.name}: an ii of {ii:,} is above the limit of {LONGEST_II:,}")

    def _least_possible(self, units: Ints) -> int:
        return max(1, self.body.resource_bound(units), self.body.recurrence.bound)

    def _heuristic(self, ii: int, units: Ints, deadline: int | None = None) -> list[int] | None:
        self._require_within_limit(ii)
        return iterative(self.body, ii, units, deadline, self.attempts, self.rng)

    def _shortened(
        self, ii: int, starts: list[int], units: Ints, is_rough: bool = False
    ) -> list[int]:
        """A schedule from a proof is rough, since it was made with no regard for its latency."""
        if not (self.shortens or is_rough):
            return starts
        return self.prover.shortened(ii, starts, units, 1 if self.shortens else 0.25)
