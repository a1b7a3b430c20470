from statistics import fmean

import numpy as np
import pytest
import torch
from hls.problems import timed
from hypothesis import given

from rlyard.families.hls.agents import move, priority
from rlyard.families.hls.agents.priority import keys_and_prices, plan_of
from rlyard.families.hls.generate import generate, nth_problem
from rlyard.families.hls.neural.features import view_of
from rlyard.families.hls.neural.learner import WARM_START
from rlyard.families.hls.neural.training import mean_excess
from rlyard.families.hls.neural.walk import SIGNS
from rlyard.families.hls.problem.cases import judge, load_cases
from rlyard.families.hls.search.lists import two_way_list
from rlyard.families.hls.settings import DataSettings, GraphSet
from rlyard.families.hls.solving.methods import shipped_weights
from rlyard.families.hls.solving.trained import load_learner
from rlyard.learn.weights import load_weights
from rlyard.study.work.jobs import StageJob, TrainingJob

pytestmark = pytest.mark.xdist_group("hls")
LEARNERS = {move: move.Move, priority: priority.Priority}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    sets = [
        {"generator": name, "count": 60, "operations": (20, 50)}
        for name in ("kernel", "scarce_varied")
    ]
    folders = {split: tmp_path_factory.mktemp(split) for split in ("train", "test")}
    for split, folder in folders.items():
        generate(
            DataSettings(sets=sets, passes=10, proof_work=0.005), StageJob(name=split, out=folder)
        )
    return folders


def trained(module, data, tmp_path, device="cpu", start=None, **settings):
    agent = module.Settings(kind="", validations=1, **settings)
    job = TrainingJob(
        name="a", out=tmp_path, seed=0, data={"": data["train"]}, initial_weights=start
    )
    job.device = device
    return LEARNERS[module](agent), module.train(agent, job)


@pytest.mark.slow
def test_no_graph_is_in_both_splits(data):
    train, test = (
        {str(c.problem.design.graph.edges.tolist()) for c in load_cases([data[s]])} for s in data
    )
    assert len(train) > 100 and not train & test


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "settings"),
    [
        (move, {"warm_steps": 40, "steps": 0}),
        (move, {"warm_steps": 0, "steps": 40}),
        (move, {"warm_steps": 0, "steps": 40, "baseline": "greedy"}),
        (priority, {"warm_steps": 0, "steps": 80, "rollouts": 64}),
    ],
    ids=[
        "move imitates",
        "move reinforces",
        "greedy baseline",
        "priority reinforces",
    ],
)
def test_each_kind_of_training_learns(data, tmp_path, module, settings):
    agent, weights = trained(module, data, tmp_path, **settings)
    unseen = [case for case in load_cases([data["test"]]) if agent.takes(case.problem)]
    before, after = (
        mean_excess(agent, n, unseen) for n in (agent.untrained(0), agent.restored(weights, ""))
    )
    assert after < 0.85 * before


@pytest.mark.slow
def test_the_warm_start_teaches_priority_the_exact_order(data, tmp_path):
    agent, weights = trained(priority, data, tmp_path, warm_steps=40, steps=0, decoder="serial")
    unseen = [agent.examples(case)[0] for case in load_cases([data["test"]]) if case.proven]

    def mistakes(network):
        count = 0
        for view, imitate, _ in unseen:
            keys, _ = keys_and_prices(view, plan_of(view, network.outputs(view)))
            first, second = imitate.args[1]
            count += (keys[first] > keys[second]).sum()
        return count

    assert mistakes(agent.restored(weights, "")) < 0.85 * mistakes(agent.untrained(0))


@pytest.mark.slow
@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
        ),
    ],
)
@pytest.mark.parametrize("module", [move, priority], ids=["move", "priority"])
def test_training_repeats_keeps_its_warm_start_and_can_go_on(data, tmp_path, module, device):
    settings = {"warm_steps": 2, "steps": 2, "baseline": "none"}
    first, again = (trained(module, data, tmp_path, device, **settings)[1] for _ in range(2))
    assert all(
        np.allclose(first[name], again[name], rtol=0, atol=1e-4 * (device != "cpu"))
        for name in first
    )
    assert not np.array_equal(first["head.weight"], first[WARM_START + "head.weight"])
    resumed = trained(module, data, tmp_path, device, first, warm_steps=0, steps=1)[1]
    assert np.array_equal(resumed[WARM_START + "head.weight"], first["head.weight"])


def test_with_no_baseline_one_rollouts_cost_still_counts():
    agent = move.Move(move.Settings(kind="", baseline="none", rollouts=1))
    good, bad = (agent.advantages(np.array([cost]), None, worst=8).item() for cost in (2, 6))
    assert good < bad < 0


@pytest.mark.slow
def test_a_graph_gets_the_same_outputs_alone_and_in_a_batch(data):
    cases = list(load_cases([data["test"]]))[::30]
    views = [view_of(case.problem.design, case.problem.design.units(case.starts)) for case in cases]
    network = priority.Priority(priority.Settings(kind="")).untrained(0)
    assert np.allclose(
        network(views).detach(), np.vstack([*map(network.outputs, views)]), atol=1e-5
    )


@given(timed(20).filter(lambda problem: problem.design.areas.any()))
def test_any_walk_ends_in_a_valid_schedule_and_the_teacher_reaches_its_target(problem):
    episode, rng = move._Episode(problem), np.random.default_rng(0)
    weights, target = 3 * rng.standard_normal((len(problem.design), SIGNS)), two_way_list(problem)
    starts, cost, _ = episode.play(weights, rng)
    assert judge(problem, starts).area <= min(cost, problem.cost(problem.design.earliest))
    assert (
        episode.play(weights, rng, target)[1]
        < problem.cost(target) + 0.4 * problem.design.areas.max()
    )


@pytest.mark.slow
def test_the_walks_gradient_is_that_of_its_expected_cost():
    problem = nth_problem(0, "test", GraphSet(generator="layered", count=1, operations=(10, 10)), 1)
    episode, weights = move._Episode(problem), np.zeros((10, SIGNS))

    def walks(weights):
        rng = np.random.default_rng(0)
        return list(zip(*(episode.play(weights, rng) for _ in range(4000)), strict=True))[1:]

    costs, gradients = map(np.array, walks(weights))
    gradient = np.tensordot(costs - costs.mean(), gradients, 1) / len(costs)
    step = 0.2 * gradient / np.linalg.norm(gradient)
    rise = fmean(walks(weights + step)[0]) - fmean(walks(weights - step)[0])
    assert rise > 0.01 and rise == pytest.approx(2 * (gradient * step).sum(), rel=0.3)


@pytest.mark.parametrize("name", ["move", "priority"])
def test_shipped_weights_score_what_they_say(name):
    description = load_weights(shipped_weights(name), "hls")[1]
    (agent, network), train = (
        load_learner(shipped_weights(name)),
        description["params"]["data"]["train"],
    )
    sets = {block["generator"]: GraphSet(**block) for block in reversed(train["sets"])}
    costs, untrained, before = [], agent.untrained(0), 0
    for case in description["validation_costs"]:
        task = case.rstrip("0123456789")
        problem = nth_problem(train["seed"], "train", sets[task], int(case.removeprefix(task)))
        costs.append(problem.cost(agent.greedy(network, problem)))
        before += problem.cost(agent.greedy(untrained, problem))
    # Another CPU may break a near tie the other way.
    claimed = pytest.approx(sum(description["validation_costs"].values()), rel=0.01)
    assert len(costs) >= 16 and sum(costs) == claimed != before
