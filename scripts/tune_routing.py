"""Tunes the constants of the routing baselines: python scripts/tune_routing.py

There are too many for a grid. So each set is found by the agent's own optimiser, from the same
start and with the same steps, instance sizes and budgets as the agent has in the `long` preset. The
values go to benchmarks/tuning/vrp, and a test requires search/constants.py to hold them.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

from rlyard.families.vrp.agents.steered import FREE_KNOBS, policy_from
from rlyard.families.vrp.search.policy import FACTS, KINDS
from rlyard.learn.weights import load_weights
from rlyard.study.init import init_study
from rlyard.study.stage.layout import PARAMS, WEIGHTS, Layout

CHECKOUT = Path(__file__).resolve().parents[1]
STUDY, FOUND = CHECKOUT / ".work/tuning-vrp", CHECKOUT / "benchmarks/tuning/vrp/constants.json"
LEARNS = {"tuned": "constants", "rule": "rule"}
SEED = 100


def tune() -> None:
    if not STUDY.exists():
        init_study(STUDY, "long", ["vrp"])
        yaml = YAML(typ="safe")
        block = yaml.load(STUDY / PARAMS)["vrp"]
        agent = block["agents"]["steered"]
        agents = {f"for_{name}": agent | {"learns": learns} for name, learns in LEARNS.items()}
        block |= {"seeds": [SEED], "agents": agents, "controls": {}}
        yaml.representer.ignore_aliases = lambda _: True
        yaml.dump({"vrp": block}, STUDY / PARAMS)
    files = {name: Layout("vrp").training(f"for_{name}", SEED) / WEIGHTS for name in LEARNS}
    command = [sys.executable, "-m", "snakemake", *map(str, files.values()), *sys.argv[1:]]
    subprocess.run(command, cwd=STUDY, check=True)
    found: dict[str, dict[str, dict[str, float]]] = {name: {} for name in LEARNS}
    for name, file in files.items():
        policy = policy_from(load_weights(STUDY / file, "vrp")[0])
        for kind, facts in zip(KINDS, np.eye(len(FACTS)), strict=False):
            values = policy.values(facts)
            found[name][kind] = {
                knob: float(f"{max(values[knob], 0):.3g}") for knob in FREE_KNOBS[LEARNS[name]]
            }
    FOUND.parent.mkdir(parents=True, exist_ok=True)
    FOUND.write_text(json.dumps(found, indent=2) + "\n")


if __name__ == "__main__":
    tune()
