"""Exports the weights that ship: python -m rlyard.families.hls.solving.export STUDY COMMIT"""

import sys
from pathlib import Path

from ruamel.yaml import YAML

from rlyard.families.hls.neural.learner import WARM_START
from rlyard.families.hls.neural.training import mean_excess
from rlyard.families.hls.problem.cases import load_cases
from rlyard.families.hls.solving.methods import shipped_weights
from rlyard.families.hls.solving.trained import load_learner
from rlyard.learn.weights import load_weights, save_weights

SCORED = 8  # of each task's validation graphs, which a test makes and scores again


def export(study: Path, commit: str) -> None:
    """Copies each agent's first run, with its params, its code's commit and its scores."""
    params = YAML(typ="safe").load(study / "params.yaml")["hls"]
    cases = [case for case in load_cases([study / "data/hls/train/generated"]) if case.validation]
    tasks = dict.fromkeys(case.task for case in cases)
    scored = [case for task in tasks for case in [c for c in cases if c.task == task][:SCORED]]
    for name in ("move", "priority"):
        source = study / f"results/hls/agents/{name}/{params['seeds'][0]}/weights.safetensors"
        weights, description = load_weights(source, "hls")
        agent, network = load_learner(source)
        provenance = {
            "commit": commit,
            "params": params,
            "validation_excess": round(
                mean_excess(agent, network, [c for c in cases if agent.takes(c.problem)]), 4
            ),
            "validation_costs": {
                case.name: case.problem.cost(agent.greedy(network, case.problem))
                for case in scored
                if agent.takes(case.problem)
            },
        }
        final = {key: array for key, array in weights.items() if not key.startswith(WARM_START)}
        save_weights(shipped_weights(name), final, description | provenance)


if __name__ == "__main__":
    export(Path(sys.argv[1]), sys.argv[2])
