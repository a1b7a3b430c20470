from contextlib import nullcontext
from functools import partial
from statistics import fmean
from typing import get_args

import numpy as np
import pytest
import torch
from bbo.searches import Job, function, log_error, runs
from export_weights import bbo_log_error
from studies import CHECKOUT

from rlyard.contract import InputError
from rlyard.families.bbo import FAMILY
from rlyard.families.bbo.agents import gleet, rlde_afl
from rlyard.families.bbo.generate import generate
from rlyard.families.bbo.neural.design import TRAINED_ON, Reward
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.neural.training import Curriculum, reward
from rlyard.families.bbo.problem.batch import Batch
from rlyard.families.bbo.problem.catalogue import Case, load_functions, save_functions
from rlyard.families.bbo.problem.checker import Checker
from rlyard.families.bbo.search.batched import run_batch, seeded
from rlyard.families.bbo.settings import DataSettings
from rlyard.families.bbo.solving.methods import AGENTS, shipped_weights
from rlyard.families.bbo.solving.steered import load_network
from rlyard.learn.networks import weights_of
from rlyard.learn.weights import load_weights
from rlyard.study.commands.init import init_study
from rlyard.study.params.blocks import family_params, read_params

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
DEFAULT = family_params(read_params(CHECKOUT / "params.yaml"), "bbo")


# The others search one problem at a time, with no torch.
BATCHED = [
    name
    for name, block in (DEFAULT.outline.baselines | DEFAULT.outline.agents).items()
    if not block["kind"].startswith("portfolio")
]


def solver_of(name, device="cpu", data=None):
    job = Job(data, device=device)
    if name in DEFAULT.outline.agents:
        module, settings = DEFAULT.method("agents", name)
        return module.solver(settings, None, job)
    module, settings = DEFAULT.method("baselines", name)
    return module.solver(settings, job)


def trained(module, folder, functions, /, *, job=None, **settings):
    save_functions(folder, functions)
    agent = module.Settings(**{"kind": "", "validations": 1, "trains_on": ["bbob"]} | settings)
    return module.design(agent), module.train(agent, job or Job(folder))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "backbone"),
    [(rlde_afl, {"population": 20}), (gleet, {"population": 21, "groups": {}, "acceleration": 3})],
    ids=["rlde_afl", "gleet"],
)
def test_an_agent_learns(tmp_path, module, backbone):
    sphere = function(1, budget=800)
    settings = {"batches": 25, "functions": 1, "episodes": 24, "hold": 10, "backbone": backbone}
    agent, weights = trained(module, tmp_path, [sphere], **settings)
    before, after = (
        log_error(partial(Steered, agent, network), sphere, 48)
        for network in (agent.untrained(0), agent.trained(weights, ""))
    )
    assert after < before - 0.25


@pytest.fixture(scope="module")
def preset(tmp_path_factory):
    study = tmp_path_factory.mktemp("paper")
    init_study(study, "paper", ["bbo"])
    return family_params(read_params(study / "params.yaml"), "bbo")


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", AGENTS)
def test_the_paper_preset_trains_on_mixed_dimensions_and_repeats(tmp_path, preset, name, device):
    module, paper = preset.method("agents", name)
    assert (paper.network.design, paper.hold, paper.ppo.horizon, paper.ppo.epochs) == (
        "original",
        1,
        10,
        3,
    )
    functions = [function(8, 2, budget=1250), function(10, 3, budget=1250)]
    settings = paper.model_dump() | {
        "trains_on": ["bbob"],
        "batches": 2,
        "episodes": 1,
        "validations": 1,
    }
    (agent, first), (_, again) = (
        trained(module, tmp_path, functions, job=Job(tmp_path, device=device), **settings)
        for _ in "ab"
    )
    assert all(np.array_equal(first[key], again[key]) for key in first)
    assert not any(
        np.array_equal(first[k], v)
        for k, v in agent.untrained(0).state_dict().items()
        if v.ndim == 2
    )


def test_training_goes_on_from_given_weights_and_remembers_what_they_saw(tmp_path):
    settings = {"batches": 1, "functions": 1, "exploration": "individual", "hold": 1}
    _, start = trained(rlde_afl, tmp_path, [function(3, 2, 300)], **settings)
    job = Job(tmp_path, name="mine", seed=1, initial_weights=start)
    agent, end = trained(rlde_afl, tmp_path, [function(4, 2, 300)], job=job, **settings)
    assert end[TRAINED_ON].tolist() == [3, 4]
    assert 0 < np.abs(end["actor.0.weight"] - start["actor.0.weight"]).max() < 0.05

    save_functions(tmp_path, [function(3).model_copy(update={"held_out": True})])
    with pytest.raises(InputError, match="mine was trained on f3"):
        rlde_afl.solver(agent.settings, end, job)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"trains_on": ["cec2"]}, "no task cec2; it has bbob"), ({}, "uses up the budget of 100")],
)
def test_training_that_cannot_work_is_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        trained(gleet, tmp_path, [function(1, budget=100)], **settings)


def test_the_curriculum_serves_every_function_in_batches_of_one_dimension():
    functions = [function(number, dimension) for number in (1, 2, 3) for dimension in (10, 20)]
    agent = rlde_afl.Settings(kind="", functions=2, episodes=3)
    curriculum = Curriculum(agent, functions, seed=0)
    batches = [curriculum.draw() for _ in range(30)]
    assert all(len({problem.function.dimension for problem in batch}) == 1 for batch, _ in batches)
    assert np.ptp(np.bincount(np.concatenate([places for _, places in batches]))) <= 3


def test_the_rewards():
    before, after, first = torch.tensor([[10.0, 10], [1, 10], [20, 20]])
    assert {kind: reward(kind, before, after, first).tolist() for kind in get_args(Reward)} == {
        "log_drop": [1, 0],
        "drop": pytest.approx([0.45, 0]),
        "percent_drop": pytest.approx([45, 0]),
        "success": [100, -100],
        "relative_drop": pytest.approx([90, 0]),
        "squared_progress": pytest.approx([32.625, 0]),
    }


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", BATCHED)
def test_every_batched_method_gets_exactly_the_budget(name, device):
    start = solver_of(name, device).start_on("bbob")
    batch, asked = Batch([Case(function(24, budget=777), 1)], device), []
    costs = batch.costs
    batch.costs = lambda points: asked.append(points.clone()) or costs(points)
    [run] = run_batch(start, batch, seeded(device, 0, ""))
    points = torch.cat(asked, 1)
    assert points.shape == (1, 777, 10) and points.abs().max() <= 1
    assert run.error == pytest.approx((costs(points).min() - batch.optima).item())


@pytest.mark.parametrize("budget", [7, 333])
@pytest.mark.parametrize("name", [*DEFAULT.outline.baselines, *DEFAULT.outline.agents])
def test_every_method_is_a_public_solver_too(name, budget, tmp_path):
    save_functions(tmp_path, [function(24, 3, budget)])
    checker, asked = Checker(Case(function(24, 3, budget), 1)), []
    evaluate = checker.evaluate
    checker.evaluate = lambda points: asked.append(points) or evaluate(points)
    checker.run(solver_of(name, data=tmp_path), np.random.default_rng(0), nullcontext)
    points = np.concatenate(asked)
    assert points.shape == (budget, 3) and 1 < np.abs(points).max() <= 5


@pytest.mark.parametrize("kind", FAMILY.agents)
def test_only_weights_of_the_same_network_may_start_an_agent(kind):
    module = DEFAULT.family.module(FAMILY.agents[kind])
    settings = module.Settings(kind=kind, init_from="old.safetensors")
    if kind == "portfolio":
        wider = module.Settings(kind=kind, width=32)
        fitting, other = (module.packed(module.new_actor(s, 0), s) for s in (settings, wider))
    else:
        wider = module.Settings(kind=kind, network={"width": 32})
        fitting, other = (weights_of(module.design(s).untrained(0)) for s in (settings, wider))
    module.check_start(settings, fitting)
    with_a_spare = [] if kind == "portfolio" else [fitting | {"spare": np.zeros(1)}]
    for weights in (other, *with_a_spare, {}):
        with pytest.raises(InputError, match=r"these weights are (for another|not a portfolio's)"):
            module.check_start(settings, weights)


@pytest.mark.slow
def test_the_baselines_have_their_known_strengths():
    def error(name, number):
        start = solver_of(name).start
        return np.median([run.error for run in runs(start, function(number, budget=20_000), 5)])

    assert error("l_shade", 3) == error("shade", 2) == 1e-8
    assert error("shade", 10) < 1e-2 < error("de", 10) < error("random_search", 10)


@pytest.mark.slow
@pytest.mark.parametrize("name", AGENTS)
def test_shipped_weights_score_what_they_say(tmp_path, name):
    description = load_weights(shipped_weights(name), "bbo")[1]
    generate(DataSettings(**description["params"]["data"]["train"]), Job(tmp_path, name="train"))
    score = bbo_log_error(shipped_weights(name), load_functions(tmp_path))
    # Another CPU rounds otherwise, and then the runs part ways.
    assert score == pytest.approx(description["validation_log_error"], abs=0.35)
    assert len(description["commit"]) == 12


# GLEET gains less on validation than that tolerance, so it is tried where it gains most. Each bar
# lies between the shipped network (1.33, 1.05) and the best of five untrained ones (1.38, 1.13).
@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "suite", "numbers", "count", "bar"),
    [
        ("gleet_pso", "cec", [3, 6], 96, 1.365),
        ("gleet_dms_pso", "cec", [3, 6], 96, 1.09),
        ("rlde_afl", "bbob", [10], 8, 0),
    ],
)
def test_shipped_weights_beat_an_untrained_network(name, suite, numbers, count, bar):
    agent, shipped = load_network(shipped_weights(name))
    functions = [function(number, budget=20_000, suite=suite) for number in numbers]
    after, before = (
        fmean(log_error(partial(Steered, agent, network), f, count) for f in functions)
        for network in (shipped, agent.untrained(0))
    )
    assert after < bar < before
