"""From a caller's arguments to a run that is ready, and resumed if it has a checkpoint."""

import secrets
import time
from typing import Any

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving import arguments
from rlyard.families.bbo.solving.constraints import Constraints, listed
from rlyard.families.bbo.solving.feasible import FeasibleProposals
from rlyard.families.bbo.solving.identity import check_function, fingerprint
from rlyard.families.bbo.solving.journal import Journal
from rlyard.families.bbo.solving.methods import chosen_method
from rlyard.families.bbo.solving.objective import Objective
from rlyard.families.bbo.solving.proposals import Proposals
from rlyard.families.bbo.solving.run import Run
from rlyard.families.bbo.solving.unrepeated import Unrepeated
from rlyard.families.bbo.solving.variables import Variables

PROBES = 8


def start_run(
    objective: Objective | None,
    bounds: Any,
    *,
    budget: Any,
    method: Any,
    weights: Any,
    seed: Any,
    x0: Any,
    integrality: Any,
    log_scale: Any,
    constraints: Any,
    target: Any,
    max_seconds: Any,
    checkpoint: Any,
) -> Run:
    """`objective` is None for a caller who evaluates the points."""
    deadline = time.monotonic() + arguments.checked_seconds(max_seconds)
    variables = arguments.checked_variables(bounds, integrality, log_scale)
    budget, target = arguments.checked_budget(budget), arguments.checked_target(target)
    x0, weights = arguments.checked_start(x0, variables), arguments.checked_path(weights, "weights")
    chosen = chosen_method(method, weights, budget)
    path = arguments.checked_path(checkpoint, "checkpoint")
    journal = None if path is None else Journal(path)
    entropy = (journal.header if journal else {}).get("entropy", secrets.randbits(64))
    rng = arguments.checked_generator(abs(entropy) if seed is None else seed)
    vectorized = objective is not None and objective.vectorized
    limits = None
    if given := listed(constraints):
        skips = objective is not None and objective.skips_errors
        limits = Constraints(given, _probes(variables, x0), vectorized, skips)

    if journal:
        problem = {
            "bounds": np.column_stack([variables.lower, variables.upper]).tolist(),
            "integrality": variables.integer.tolist(),
            "log_scale": variables.logarithmic.tolist(),
            "x0": None if x0 is None else x0.tolist(),
            "constraints": limits and _described(limits, _probes(variables, x0)),
            "budget": budget,
            "method": chosen.name,
            "weights": weights and fingerprint(weights.read_bytes()),
            "seed": None if seed is None else fingerprint(rng.bit_generator.state),
        }
        _claim(journal, problem, entropy, objective)
    settings = variables, chosen, budget, rng, x0
    proposals = FeasibleProposals(limits, *settings) if limits else Proposals(*settings)
    may_repeat = limits or variables.resolution is not None
    source = Unrepeated(proposals) if may_repeat else proposals
    run = Run(source, target, deadline, whole_batches=vectorized or objective is None)
    if journal:
        run.resume(journal)
    return run


def _claim(
    journal: Journal, problem: dict[str, Any], entropy: int, objective: Objective | None
) -> None:
    """Nothing is written to the file of another problem."""
    journal.check_problem(problem)
    function = objective and fingerprint((objective.fun, objective.args))
    if objective and journal.header.get("function") != function:
        check_function(journal, objective.cost_of)
    journal.begin({"problem": problem, "function": function, "entropy": entropy})


def _probes(variables: Variables, x0: Array | None) -> Array:
    drawn = np.random.default_rng(0).uniform(-1, 1, (PROBES, variables.dimension))
    return variables.points(drawn) if x0 is None else np.vstack([x0, variables.points(drawn)])


def _described(constraints: Constraints, probes: Array) -> str:
    """By their limits and some values, which are rounded since machines differ in the last bits."""
    numbers = np.vstack([constraints.lower, constraints.upper, constraints.values(probes)])
    return fingerprint([f"{number:.7g}" for number in numbers.ravel()])
