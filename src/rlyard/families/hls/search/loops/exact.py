"""CP-SAT's answers about a loop at one initiation interval."""

import math
import time
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from rlyard.families.hls.problem.design import whole_prices
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.search.loops.body import Body

LARGEST_MODEL = 500  # operations


class Answer(NamedTuple):
    starts: list[int] | None
    is_proven: bool  # that there is no schedule, or no better one


class Prover:
    """All its questions share one budget: of deterministic seconds, or else of the clock's."""

    def __init__(self, body: Body, work: float, seconds: float | None, seed: int) -> None:
        self.body, self.seed = body, seed
        self.work = math.inf if seconds else work
        self.end = time.monotonic() + seconds if seconds else math.inf

    @property
    def can_go_on(self) -> bool:
        return len(self.body) <= LARGEST_MODEL and self.work > 0 and time.monotonic() < self.end

    def any_schedule(self, ii: int, units: Ints, share: float) -> Answer:
        model, starts = self._model(ii, units.tolist(), None)
        return self._solve(model, starts, ii, share)

    def least_area(self, ii: int, low: Ints, high: Ints, deadline: int | None) -> Answer:
        """`high` is the most of each class that could be of use."""
        model = _new_model()
        units = [
            model.new_int_var(a, b, "") for a, b in zip(low.tolist(), high.tolist(), strict=True)
        ]
        _, starts = self._model(ii, units, deadline, model)
        prices, _, is_exact = whole_prices(self.body.design.areas)
        model.minimize(sum(price * count for price, count in zip(prices, units, strict=True)))
        answer = self._solve(model, starts, ii, 1)
        return answer._replace(is_proven=answer.is_proven and is_exact)

    def shortened(self, ii: int, known: list[int], units: Ints, share: float) -> list[int]:
        body = self.body
        least, most = body.latency(body.earliest(ii)), body.latency(known)
        if least == most or not self.can_go_on:
            return known
        model, starts = self._model(ii, units.tolist(), most)
        latency = model.new_int_var(least, most, "")
        for start, delay, hint in zip(starts, body.delay, known, strict=True):
            model.add(start + delay <= latency)
            model.add_hint(start, hint)
        model.minimize(latency)
        return min(known, self._solve(model, starts, ii, share).starts or known, key=body.latency)

    def _model(
        self, ii: int, units: list[Any], deadline: int | None, model: Any = None
    ) -> tuple[Any, list[Any]]:
        """With no deadline, an edge that lies on no cycle is left out: whole stages can mend it."""
        body, model = self.body, model or _new_model()
        if deadline is None:
            # In the least stages, each step along a path waits for less than an interval.
            spans = Counter[int]()
            for part, delay in zip(body.part, body.delay, strict=True):
                spans[part] += delay + ii - 1
            windows = [
                (0, spans[part] if recurs else ii - 1)
                for part, recurs in zip(body.part, body.recurs, strict=True)
            ]
        else:
            windows = list(
                zip(body.earliest(ii), (deadline - t for t in body.tails(ii)), strict=True)
            )
        starts = [model.new_int_var(low, high, "") for low, high in windows]
        slots = [model.new_int_var(0, ii - 1, "") for _ in starts]
        for start, slot, (low, high) in zip(starts, slots, windows, strict=True):
            model.add(start == slot + ii * model.new_int_var(low // ii, high // ii, ""))
        for a, b, distance in body.edges:
            if a != b and (deadline is not None or body.part[a] == body.part[b]):
                model.add(starts[a] + body.delay[a] <= starts[b] + ii * distance)
        if deadline is None:  # any schedule can be turned so
            model.add(slots[int(np.argmax(body.recurs))] == 0)

        for k, count in enumerate(units):
            members = np.flatnonzero(body.design.kind == k).tolist()
            whole, rest = divmod(int(body.busy[k]), ii)
            if rest:  # the second turn holds all that wraps round from the first
                turns = (0, ii) if rest > 1 else (0,)
                held = [
                    model.new_fixed_size_interval_var(slots[i] + turn, rest, "")
                    for i in members
                    for turn in turns
                ]
                model.add_cumulative(held, [1] * len(held), count - whole * len(members))
        return model, starts

    def _solve(self, model: Any, starts: list[Any], ii: int, share: float) -> Answer:
        from ortools.sat.python import cp_model

        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.random_seed = self.seed % 2**31
        solver.parameters.max_deterministic_time = share * self.work
        solver.parameters.max_time_in_seconds = share * max(0, self.end - time.monotonic())
        status = solver.solve(model)
        self.work -= max(solver.deterministic_time, 0.01)
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return Answer(None, status == cp_model.INFEASIBLE)
        found = self.body.packed([solver.value(start) for start in starts], ii)
        return Answer(found, status == cp_model.OPTIMAL)


def _new_model() -> Any:
    from ortools.sat.python import cp_model

    return cp_model.CpModel()
