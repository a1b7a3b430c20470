"""Exports the weights that ship: python -m rlyard.families.tsp.solving.export STUDY COMMIT"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

from ruamel.yaml import YAML

from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.datasets import Case, load_cases
from rlyard.families.tsp.solving.methods import METHODS, SHIPPED_WEIGHTS
from rlyard.families.tsp.solving.trained import policy_solver
from rlyard.learn.weights import load_weights, save_weights

SCORED_METHODS = ("policy_greedy", "policy")


def export(study: Path, commit: str) -> None:
    """Copies the study's first pomo run, with its params, its code's commit and its scores."""
    params = YAML(typ="safe").load(study / "params.yaml")["tsp"]
    source = study / f"results/tsp/agents/pomo/{params['seeds'][0]}/weights.safetensors"
    weights, description = load_weights(source, "tsp")
    cases = load_cases([study / "data/tsp/train/generated"])
    provenance = {
        "commit": commit,
        "params": params,
        "validation_gaps": {method: mean_gaps(source, method, cases) for method in SCORED_METHODS},
    }
    save_weights(SHIPPED_WEIGHTS, weights, description | provenance)


def mean_gaps(weights: Path, method: str, cases: Iterable[Case]) -> dict[str, float]:
    solve, gaps = policy_solver(weights, METHODS[method].policy or "greedy"), defaultdict(list)
    for case in cases:
        gaps[case.task].append(case.gap(tour_length(case.instance, solve(case.instance))) or 0.0)
    return {task: round(fmean(values), 4) for task, values in gaps.items()}


if __name__ == "__main__":
    export(Path(sys.argv[1]), sys.argv[2])
