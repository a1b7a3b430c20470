"""The methods that `schedule` offers. Torch and CP-SAT are imported only when one needs them."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rlyard.contract import InputError, suggestion
from rlyard.families.hls.problem.design import Goal, Timed
from rlyard.families.hls.problem.graph import Ints
from rlyard.families.hls.problem.instant import lasting_problem, with_instants
from rlyard.families.hls.search import lists
from rlyard.families.hls.search.allocation import lower_bound
from rlyard.families.hls.search.entropy_directed import entropy_directed
from rlyard.families.hls.search.exact import LARGEST_MODEL, solve_exactly
from rlyard.families.hls.search.force_directed import force_directed
from rlyard.families.hls.search.loops.search import PROOF_WORK as LOOP_METHODS

DEFAULT = "iterated_list"
SEARCHES = (DEFAULT, "sampled_list", "priority_sampled")  # these can use more time
AGENTS = {"priority": "priority", "priority_sampled": "priority", "move": "move"}
DEADLINE_ONLY = ("move", "force_directed", "entropy_directed", "asap", "alap")
METHODS = (*SEARCHES, "priority", "cp_sat", "two_way_list", "list", *DEADLINE_ONLY)
PASSES, PROOF_WORK = 200, 10.0
FIRST_PASSES = 20  # before the first look at the clock, or before CP-SAT
MOST_CUBIC_STEPS = 4e9  # that are allowed to `move` and `force_directed`


def shipped_weights(agent: str) -> Path:
    return Path(__file__).with_name(f"{agent}.safetensors")


def chosen_method(method: str | None, weights: Path | None, seconds: float | None) -> str:
    if method is None and weights:
        from rlyard.families.hls.solving.trained import load_learner

        method = load_learner(weights)[0].settings.kind
    method = DEFAULT if method is None else method
    if method in LOOP_METHODS and method not in METHODS:
        raise InputError(f"method {method} is for loops; add --loop")
    if method not in METHODS:
        hint = suggestion(str(method).lower(), METHODS)
        raise InputError(f"method {method!r} is unknown; {hint}")
    if weights and method not in AGENTS:
        raise InputError(f"method {method} takes no weights; {', '.join(AGENTS)} do")
    if seconds is not None and method not in (*SEARCHES, "cp_sat"):
        raise InputError(
            f"method {method} cannot use more seconds; {', '.join(SEARCHES)} and cp_sat can"
        )
    return method


def run_method(
    problem: Goal, method: str, weights: Path | None, seconds: float | None, seed: int
) -> tuple[Ints, float]:
    """A schedule, and a lower bound."""
    if method in DEADLINE_ONLY and not isinstance(problem, Timed):
        raise InputError(f"method {method} needs a deadline or a latency factor, and not units")
    if not problem.design.delay.any():
        return problem.design.earliest, 0
    starts, bound = _run(lasting_problem(problem), method, weights, seconds, seed)
    return with_instants(problem.design, starts), bound


def _run(
    problem: Goal, method: str, weights: Path | None, seconds: float | None, seed: int
) -> tuple[Ints, float]:
    _require_suited(problem, method)
    started, rng = time.monotonic(), np.random.default_rng(seed)
    if method == "cp_sat":
        known = lists.iterated_list(problem, FIRST_PASSES, rng)
        left = None if seconds is None else max(0, started + seconds - time.monotonic())
        return solve_exactly(problem, known, math.inf if seconds else PROOF_WORK, left)

    search, bound = _search(problem, method, weights, rng), lower_bound(problem)
    if seconds is None:
        return search(PASSES, None), bound
    best, passes = search(1, None), FIRST_PASSES
    while problem.cost(best) > bound and (begun := time.monotonic()) < started + seconds:
        best = min(search(passes, best), best, key=problem.cost)
        # A longer round searches deeper, so they grow while the next one fits well in the time.
        took, left = time.monotonic() - begun, started + seconds - time.monotonic()
        if 4 * took < left:
            passes *= 2
        elif 0 < left < took:
            passes = max(FIRST_PASSES, int(passes * left / took))
    return best, bound


def _search(
    problem: Goal, method: str, weights: Path | None, rng: np.random.Generator
) -> Callable[[int, Ints | None], Ints]:
    """Takes a number of passes, and the best schedule so far."""
    if method in AGENTS:
        from rlyard.families.hls.solving.trained import learned_search

        path = weights or shipped_weights(AGENTS[method])
        return learned_search(path, AGENTS[method], method in SEARCHES, problem, rng)
    if method == DEFAULT:
        return lambda passes, known: lists.iterated_list(problem, passes, rng, known)
    if method == "sampled_list":
        return lambda passes, _: lists.sampled_list(problem, passes, rng)
    single: dict[str, Callable[[Goal], Ints]] = {
        "list": lists.plain_list,
        "two_way_list": lists.two_way_list,
        "force_directed": force_directed,
        "entropy_directed": entropy_directed,
        "asap": lambda problem: problem.design.earliest,
    }
    if method == "alap" and isinstance(problem, Timed):
        return lambda *_: problem.latest
    return lambda *_: single[method](problem)


def _require_suited(problem: Goal, method: str) -> None:
    design = problem.design
    if method == "cp_sat" and len(design) > LARGEST_MODEL:
        raise InputError(
            f"{design.graph.name}: has {len(design):,} operations; cp_sat takes {LARGEST_MODEL:,}"
        )
    if isinstance(problem, Timed) and method in ("move", "force_directed"):
        slack = int((problem.latest - design.earliest).sum())
        table = len(design.classes) * problem.horizon
        by_moves, by_forces = (
            slack * (len(design) + table),
            len(design) * (slack + table * int(design.busy.max())),
        )
        if (steps := by_moves if method == "move" else by_forces) > MOST_CUBIC_STEPS:
            raise InputError(
                f"{design.graph.name}: {method} could take {steps:.0e} steps on so many operations"
                f" and cycles; the limit is {MOST_CUBIC_STEPS:.0e}"
            )
