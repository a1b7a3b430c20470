"""Each setting of each packaged agent changes what a tiny run learns.

The agents come from the families, and the settings and their other values from the Settings models.
The tables say only how to keep a run tiny, and what a setting needs in order to matter.
"""

from functools import cache
from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from jobs import Bench
from pydantic import BaseModel, ValidationError
from tsp.truth import random_instance

from rlyard.families.populations.life.controllers import Reflex
from rlyard.families.transfer.agents.residual import STEPS_A_ROUND
from rlyard.families.tsp.problem.cases import TourCase, save_cases
from rlyard.study.params.families import family_names, load_family
from rlyard.study.work.jobs import TrainingJob

pytestmark = pytest.mark.slow
AGENTS = [(name, kind) for name in family_names() for kind in load_family(name).description.agents]
READ_BY_THE_STUDY = {"kind", "init_from"}
SHAPE_ONLY_THE_CURVE = {"validations", "validate_every"}

# Random validation episodes all tie, so that a network's last weights are the ones kept.
POLE = {"id": "CartPole-v1", "test_epsilon": 1, "max_steps": 20}
CONNECT = {"game": "connect_four", "rows": 4, "columns": 5, "solve": False}
DATA = {
    "bbo": {"budget": 120, "dimensions": [2], "bbob_functions": [8, 10]},
    "control": {
        "episodes": 1,
        "tasks": {"pole": POLE, "pole2": POLE, "lake": {"id": "FrozenLake-v1"}}
        | {"cliff": {"id": "CliffWalking-v1", "max_steps": 20}, "cards": {"id": "Blackjack-v1"}}
        | {"pendulum": POLE | {"id": "Pendulum-v1"}},
    },
    "games": {"positions": 2, "games": {"four": CONNECT, "four2": CONNECT}},
    "graph": {"cases": {"small": {"graphs": 5, "nodes": 12, "injected": 2, "edges": 2}}},
    "hls": {"sets": [{"generator": "kernel", "count": 13, "operations": [15, 20]}], "passes": 2},
    "populations": {"worlds": 1, "ticks": 2},
    "transfer": {"episodes": 1},
    "tsp": {"sets": [{"cities": 5, "count": 1}], "distributions": ["uniform"]},
    "vrp": {"sets": [{"generator": "capacity", "count": 1, "customers": [30, 30]}]},
}

# Changes to the smoke preset, by family or by kind. One that an agent lacks is left out.
DQN = {"steps": 160, "lanes": 4, "warm_up": 40, "update_every": 16, "batch_size": 8, "replay": 1000}
TINY = {
    "bbo": {
        **{"batches": 2, "functions": 1, "episodes": 2, "hold": 3, "trains_on": ["bbob"]},
        **{"backbone.population": 12, "backbone.groups": {"regroup_every": 2, "global_share": 0.4}},
        **{"ppo.minibatches": 1, "ppo.learning_rate": 0.1, "ppo.clip": 0.02},
    },
    "portfolio": {
        **{"lessons": 6, "cloning_steps": 3, "episodes": 6, "sizes": [[2, 60], [3, 90]]},
        **{"minibatches": 2, "critic_steps": 2, "learning_rate": 0.05, "resized_share": 0.6},
    },
    "control": {
        **{"tasks": ["cliff"], "overrides": {}, "steps": 200, "plan_every": 50, "sweeps": 2},
        **{"lanes": 4, "episodes": 4, "hidden": [24, 24]},
    },
    "dqn": DQN | {"tasks": ["pole"], "target_every": 2, "anneal_steps": 80, "learning_rate": 0.05},
    "ppo": {"tasks": ["pole"], "steps": 64, "horizon": 8, "minibatches": 2, "learning_rate": 0.05},
    "reinforce": {"tasks": ["pole"]},
    "cross_entropy": {"tasks": ["pole"]},
    "games": {"tasks": ["four"], "games": 30, "overrides": {}},
    "feedback": {"ratings": 20},
    "hls": {"warm_steps": 1, "steps": 3, "batch_size": 2, "rollouts": 4, "network.layers": 1},
    "populations": {"ticks": 60, "flights": 2},
    "transfer": {  # nothing is learned until some lane comes upon a reward
        "phases": [{"trains": "shared", "rooms": [1], "steps": 4000}],
        **{"lanes": 128, "horizon": 16, "minibatches": 2, "hidden": [8]},
    },
    "tsp": {
        **{"steps": 2, "batch_size": 6, "min_cities": 6, "max_cities": 9, "network.layers": 1},
        **{"starts": 4, "gradient_share": 0.5, "epoch_steps": 1, "challenge_instances": 8},
    },
    "vrp": {"steps": 8, "least_work": 0.002, "most_work": 0.008},
}

# By setting: the changes without which it is rightly idle, or not allowed.
NEEDS = {
    "exploration": {"hold": 1},
    # With almost nothing left to steer, the validations tie and the first is the best.
    "keep": {"validations": 2, "backbone.population": 117},
    "significance": {"steps": 4},
    "slow_steps": {"tasks": ["cards"], "slow_steps": 100},
    "spread": {"tasks": ["pendulum"]},
    "validate_every": {
        "phases": [{"trains": "shared", "rooms": [1], "steps": STEPS_A_ROUND + 1}],
        "lanes": 512,
    },
}

# By setting: other values, where its type suggests none that would matter.
VALUES = {
    "controller": [f"{__name__}:Contrary"],
    "customers": [[20, 30]],
    "gradient_clip": [1e-6],
    "phases": [[{"trains": "shared", "rooms": [2], "steps": 4000}]],
    "clip": [1e6],
    "huber": [1e-3],
    "replay": [100],
    "reward_clip": [0.01],
    "significance": [1e-9, 0.999],
    "stop_at": [0],
    "trains_on": [["cec3"]],
    "tasks": [None],
    "validate_every": [1],
}


class Contrary(Reflex):
    def act(self, genomes, senses):
        return -super().act(genomes, senses)


def fields(model, prefix=""):
    """The dotted name, type and value of each setting."""
    for name, field in type(model).model_fields.items():
        if isinstance(value := getattr(model, name), BaseModel):
            yield from fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, field.annotation, value


def changed(settings, changes):
    block = settings.model_dump()
    for key, value in changes.items():
        inner, (*parents, last) = block, key.split(".")
        for parent in parents:
            inner = inner.get(parent, {})
        if last in inner:
            inner[last] = value
    return type(settings)(**block)


def other_values(settings, key, annotation, value):
    if (name := key.split(".")[-1]) in VALUES:
        return VALUES[name]
    if name == "overrides":
        return [{settings.tasks[0]: {"games" if "games" in dict(settings) else "steps": 10}}]
    if get_origin(annotation) is Literal:
        return [choice for choice in get_args(annotation) if choice != value]
    match value:
        case bool():
            return [not value]
        case int():
            return [2 * value or 1, value // 2, value + 1]
        case float():
            return [value / 2 or 0.5, 2 * value, 1.0]
        case list():
            return [value[:-1] or 2 * value]
    return [1]


@pytest.fixture(scope="module")
def bench_of(tmp_path_factory):
    @cache
    def bench(family):
        return Bench(tmp_path_factory.mktemp(family), family, "smoke", **DATA.get(family, {}))

    return bench


def folders(bench, family):
    found = {"generated": bench.folder / "train"}
    if family == "tsp":  # for folder_share
        found["maps"] = bench.folder / "maps"
        found["maps"].mkdir(exist_ok=True)
        save_cases(found["maps"], [TourCase("maps", random_instance(40), None, "none")])
    if family == "vrp":  # likewise
        found["days"] = bench.folder / "test"
    return found


@pytest.mark.parametrize(("family", "kind"), AGENTS)
def test_every_setting_takes_effect(bench_of, family, kind):
    bench = bench_of(family)
    name = next(n for n, block in bench.params.outline.agents.items() if block["kind"] == kind)
    (module, smoke), data = bench.params.method("agents", name), folders(bench, family)
    tiny = changed(smoke, {"validations": 1} | TINY.get(family, {}) | TINY.get(kind, {}))

    @cache
    def run(text, seed):
        job = TrainingJob(name=name, out=bench.folder / "training", seed=seed, data=data)
        job.device = "cpu"
        weights = module.train(module.Settings.model_validate_json(text), job)
        learned = {key: np.asarray(array).tobytes() for key, array in weights.items()}
        return learned, (job.out / "curve.csv").read_text()

    def matters(usual, key, value):
        try:
            other = changed(usual, {key: value})
        except ValidationError:
            return False
        part = key in SHAPE_ONLY_THE_CURVE
        first, second = usual.model_dump_json(), other.model_dump_json()
        # So short a run may miss a difference by chance.
        return any(run(first, seed)[part] != run(second, seed)[part] for seed in range(3))

    idle = []
    for key in {key: None for key, *_ in fields(tiny) if key not in READ_BY_THE_STUDY}:
        usual = changed(tiny, NEEDS.get(key, {}))
        [(_, annotation, value)] = [field for field in fields(usual) if field[0] == key]
        values = other_values(usual, key, annotation, value)
        # Each choice has to matter, but of a number's neighbours one is enough.
        enough = all if get_origin(annotation) is Literal else any
        if not enough(matters(usual, key, other) for other in values):
            idle.append(key)
    assert not idle, f"these change nothing: {', '.join(idle)}"
