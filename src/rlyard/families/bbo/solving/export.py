"""Exports the weights that ship: python -m rlyard.families.bbo.solving.export STUDY COMMIT"""

import sys
from pathlib import Path

from ruamel.yaml import YAML

from rlyard.families.bbo.problems.catalogue import (
    Function,
    load_functions,
    of_tasks,
    validation_cases,
)
from rlyard.families.bbo.solving.methods import AGENTS, shipped_weights
from rlyard.families.bbo.solving.populations import load_network
from rlyard.families.bbo.training.loop import mean_log_error
from rlyard.learn.weights import load_weights, save_weights


def export(study: Path, commit: str) -> None:
    """Copies each agent's first run, with its params, its code's commit and its score."""
    params = YAML(typ="safe").load(study / "params.yaml")["bbo"]
    functions = load_functions(study / "data/bbo/train/generated")
    for name in AGENTS:
        source = study / f"results/bbo/agents/{name}/{params['seeds'][0]}/weights.safetensors"
        weights, description = load_weights(source, "bbo")
        provenance = {
            "commit": commit,
            "params": params,
            "validation_log_error": round(validation_log_error(source, functions), 4),
        }
        save_weights(shipped_weights(name), weights, description | provenance)


def validation_log_error(weights: Path, functions: list[Function]) -> float:
    design, network = load_network(weights)
    cases = validation_cases(of_tasks(functions, design.settings.trains_on, str(weights)))
    return mean_log_error(design, network, cases, "cpu")


if __name__ == "__main__":
    export(Path(sys.argv[1]), sys.argv[2])
