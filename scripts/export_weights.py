"""Exports the weights that ship: python scripts/export_weights.py STUDY COMMIT FAMILY[/AGENT]...

Each agent's run is copied with its params, its code's commit and its validation scores, which the
tests check. It is the first seed's, or for the agents in MERIT the best on validation.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from rlyard.families.bbo.neural.training import mean_log_error
from rlyard.families.bbo.problem import catalogue
from rlyard.families.bbo.search.portfolio.episodes import listed
from rlyard.families.bbo.search.portfolio.policy import Policy
from rlyard.families.bbo.solving import methods as bbo
from rlyard.families.bbo.solving.steered import load_network
from rlyard.families.hls.neural.learner import WARM_START
from rlyard.families.hls.neural.training import mean_excess
from rlyard.families.hls.problem import cases as graphs
from rlyard.families.hls.solving import methods as hls
from rlyard.families.hls.solving.trained import load_learner
from rlyard.families.tsp.problem import cases as tours
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.solving import builders as tsp
from rlyard.families.tsp.solving.trained import policy_solver
from rlyard.families.vrp.problem import cases as deliveries
from rlyard.families.vrp.scoring import mean_gap
from rlyard.families.vrp.search.solvers import searching
from rlyard.families.vrp.solving import searches as vrp
from rlyard.learn.weights import load_weights, save_weights
from rlyard.study.base.layout import GENERATED, PARAMS, WEIGHTS, Layout
from rlyard.study.params.blocks import read_params

TSP_METHODS = ("policy_greedy", "policy")
PORTFOLIO_SIZES = [(10, 20_000), (10, 1000), (4, 300)]  # each a dimension and a budget
VRP_WORK = 1.0
HLS_GRAPHS = 8  # of each task's validation graphs, which a test makes and scores again


def tsp_gaps(weights: Path, method: str, cases: Iterable[tours.TourCase]) -> dict[str, float]:
    solve, gaps = policy_solver(weights, tsp.METHODS[method].policy or "greedy"), defaultdict(list)
    for case in cases:
        gaps[case.task].append(case.gap(tour_length(case.instance, solve(case.instance))) or 0.0)
    return {task: round(fmean(values), 4) for task, values in gaps.items()}


def tsp_scores(weights: Path, data: Path) -> dict[str, Any]:
    cases = tours.load_cases([data])
    return {"validation_gaps": {name: tsp_gaps(weights, name, cases) for name in TSP_METHODS}}


def bbo_log_error(weights: Path, functions: list[catalogue.Function]) -> float:
    design, network = load_network(weights)
    trained_on = catalogue.of_tasks(functions, design.settings.trains_on, str(weights))
    return mean_log_error(design, network, catalogue.validation_cases(trained_on), "cpu")


def bbo_scores(weights: Path, data: Path) -> dict[str, Any]:
    error = bbo_log_error(weights, catalogue.load_functions(data))
    return {"validation_log_error": round(error, 4)}


def portfolio_scores(weights: Path, data: Path) -> dict[str, Any]:
    """Its reward, the share of targets plus the area, on the validation instances at each size."""
    arrays, description = load_weights(weights, "bbo")
    tasks, policy, rewards = description["settings"]["trains_on"], Policy(arrays), []
    functions = catalogue.of_tasks(catalogue.load_functions(data), tasks, str(weights))
    for dimension, budget in PORTFOLIO_SIZES:
        resized = [
            f.model_copy(update={"dimension": dimension, "budget": budget}) for f in functions
        ]
        for place, case in enumerate(catalogue.validation_cases(resized)):
            run = listed(case).run(policy, np.random.default_rng(place))
            rewards.append(run.targets_reached + run.area(dimension, budget))
    return {"validation_reward": round(fmean(rewards), 4)}


def hls_scores(weights: Path, data: Path) -> dict[str, Any]:
    agent, network = load_learner(weights)
    cases = [case for case in graphs.load_cases([data]) if case.validation]
    tasks = dict.fromkeys(case.task for case in cases)
    first = [case for task in tasks for case in [c for c in cases if c.task == task][:HLS_GRAPHS]]
    taken = [case for case in cases if agent.takes(case.problem)]
    return {
        "validation_excess": round(mean_excess(agent, network, taken), 4),
        "validation_costs": {
            case.name: case.problem.cost(agent.greedy(network, case.problem))
            for case in first
            if agent.takes(case.problem)
        },
    }


def vrp_gap(weights: Path, cases: Iterable[deliveries.RoutingCase], work: float) -> float:
    return round(
        mean_gap(searching(vrp.policy_of("learned", weights), 0, work), cases, "steered"), 4
    )


def vrp_scores(weights: Path, data: Path) -> dict[str, Any]:
    cases = deliveries.load_cases([data])
    first = [case for case in cases if case.instance.name == "0"]  # which a test makes again
    return {
        "validation_gap": vrp_gap(weights, cases, VRP_WORK),
        "first_validation_gap": vrp_gap(weights, first, VRP_WORK),
    }


MERIT = {  # of a seed, from its scores
    "portfolio": lambda scores: scores["validation_reward"],
    "steered": lambda scores: -scores["validation_gap"],
}
SHIPPED = {  # by family: each agent's place in the package, and what scores it
    "tsp": {"pomo": (tsp.SHIPPED_WEIGHTS, tsp_scores)},
    "vrp": {"steered": (vrp.SHIPPED_WEIGHTS, vrp_scores)},
    "bbo": {name: (bbo.shipped_weights(name), bbo_scores) for name in bbo.AGENTS}
    | {"portfolio": (bbo.shipped_weights("portfolio"), portfolio_scores)},
    "hls": {name: (hls.shipped_weights(name), hls_scores) for name in ("move", "priority")},
}


def export(study: Path, commit: str, wanted: str) -> None:
    family, _, only = wanted.partition("/")
    params, layout = read_params(study / PARAMS)[family], Layout(family)
    for agent in [only] if only else SHIPPED[family]:
        (place, scores_of), data = SHIPPED[family][agent], study / layout.data("train", GENERATED)
        seeds = params["seeds"] if agent in MERIT else params["seeds"][:1]
        sources = [study / layout.training(agent, seed) / WEIGHTS for seed in seeds]
        scored = [(source, scores_of(source, data)) for source in sources]
        source, scores = max(
            scored, key=lambda pair: MERIT[agent](pair[1]) if agent in MERIT else 0
        )
        weights, description = load_weights(source, family)
        final = {key: array for key, array in weights.items() if not key.startswith(WARM_START)}
        save_weights(place, final, description | {"commit": commit, "params": params} | scores)


if __name__ == "__main__":
    for name in sys.argv[3:]:
        export(Path(sys.argv[1]), sys.argv[2], name)
