"""rlyard.tsp, the scoring of any solver, the starters and the examples."""

import math
import runpy
import shutil
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench
from ruamel.yaml import YAML
from studies import CHECKOUT, Study

from rlyard import tsp
from rlyard.contract import MethodError
from rlyard.families.tsp.problem.instance import Instance
from rlyard.families.tsp.scoring import score
from rlyard.study.commands.new import new_method
from rlyard.study.commands.visit import visiting
from rlyard.study.work.jobs import ScoringJob, TrainingJob

EXAMPLES = CHECKOUT / "examples/methods"
SETS = [{"cities": 20, "count": 4}, {"cities": 50, "count": 2}]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    return Bench(folder, "tsp", "smoke", distributions=["uniform"], sets=SETS, proof_work=0.01)


@pytest.fixture
def job(bench, tmp_path):
    data, evaluation = {"generated": bench.folder / "test"}, bench.params.evaluation()
    return ScoringJob(name="mine", out=tmp_path, seed=0, data=data, evaluation=evaluation)


def training(bench, seed=0):
    data = {"generated": bench.folder / "train"}
    return TrainingJob(name="mine", out=bench.folder / "run", seed=seed, data=data)


def in_order(problems):
    return [list(range(problem.size)) for problem in problems]


def except_on_2(answer):
    return lambda problems: [answer() if p.name == "2" else range(p.size) for p in problems]


def length(points, tour):
    return sum(math.dist(points[a], points[b]) for a, b in pairwise([*tour, tour[0]]))


@pytest.mark.parametrize("form", [list, iter, np.array, torch.tensor])
def test_tours_in_any_form_get_their_true_lengths(job, form):
    truth = {}

    def solver(problems):
        for p in problems:
            truth[f"uniform{p.size}", p.name] = length(p.coordinates, range(p.size))
            p.distances().fill(0)  # which must not reach the checker
        return form(in_order(problems))

    score(solver, job, variant="plain", untrained=True)
    assert {row[:2]: row[5] for row in job.scores if row[4] == "length"} == pytest.approx(truth)
    assert len(truth) == 6 and {row[2] for row in job.scores} == {"mine/plain/untrained"}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: None, "returned None in place of a tour"),
        (lambda: range(19), "returned a tour of 19 cities, not 20"),
        (lambda: [*range(20), 0], "returned a tour of 21 cities, not 20; do not repeat the first"),
        (lambda: [3, *range(1, 20)], "returned a tour that visits city 3 2 times"),
        (lambda: range(1, 21), "returned a tour with city 20; the cities are 0 to 19"),
        (lambda: range(-1, 19), "returned a tour with city -1; the cities are 0 to 19"),
        (lambda: np.full(20, np.nan), "returned a tour with nan, which is not an integer"),
        (lambda: 1 / 0, "raised ZeroDivisionError: division by zero"),
        (lambda: sys.exit(0), "raised SystemExit: 0"),
    ],
)
def test_a_fault_names_the_method_the_instance_and_the_cause(job, answer, cause):
    with pytest.raises(MethodError) as caught:
        score(except_on_2(answer), job)
    assert str(caught.value) == f"mine failed on uniform20 2: it {cause}"
    assert (caught.value.__cause__ is not None) == cause.startswith("raised")
    assert job.scores == []


def test_one_tour_for_a_whole_batch_is_refused(job):
    with pytest.raises(MethodError, match="uniform20 0: it returned a list of 20 for a batch of 1"):
        score(lambda problems: in_order(problems)[0], job)


def test_a_fault_that_no_instance_gives_alone_names_the_batch(job):
    with pytest.raises(MethodError, match="uniform20 0 to 3 as one batch: it returned a list of 1"):
        score(lambda problems: in_order(problems)[:1], job)


def test_declining_one_problem_leaves_out_its_whole_task(job):
    def decline():
        raise tsp.Declined

    score(except_on_2(decline), job)
    assert {row[0] for row in job.scores} == {"uniform50"}


def test_validation_checks_tours_too(bench):
    with pytest.raises(MethodError, match="mine failed in validation on uniform20 2: it returned"):
        tsp.validation_gap(except_on_2(lambda: [0] * 20), training(bench))


def test_a_training_batch_depends_on_the_seed_and_the_step_alone(bench):
    def points(seed, *steps):
        batch = tsp.training_problems(training(bench, seed), count=3, cities=(5, 9))
        return [[p.coordinates.tolist() for p in batch(step)] for step in steps][-1]

    assert points(0, 7) == points(0, 1, 2, 7)
    assert points(1, 7) != points(0, 7) != points(0, 8)
    assert len({len(cities) for cities in points(0, 7)}) == 1


@given(st.integers(2, 9), st.integers(0, 999))
def test_the_cheapest_insertion_example_matches_its_definition(size, seed):
    points, tour = np.random.default_rng(seed).random((size, 2)), [0]
    while left := set(range(size)) - set(tour):
        grown = [[*tour[:at], city, *tour[at:]] for city in left for at in range(len(tour))]
        tour = min(grown, key=lambda tour: length(points, tour))
    problem = tsp.Problem(Instance("p", "euclidean", points))
    example = runpy.run_path(EXAMPLES / "cheapest_insertion.py")["cheapest_insertion"]
    assert tsp.cost(problem, example(problem)) == pytest.approx(length(points, tour))


@pytest.mark.slow
def test_the_starters_and_the_examples_learn_and_are_compared(tmp_path):
    study = Study.tsp(tmp_path / "study")
    with visiting(study.path):
        new_method("agents", "tsp", "mine")
        new_method("baselines", "tsp", "plain")
    with study.editing() as params:
        block = params["tsp"]
        block.update(seeds=[0], controls={}, comparisons=[])
        block["data"]["test"].update(distributions=["uniform"], sets=[{"cities": 20, "count": 16}])
        for group, starter, example in [
            ("agents", "mine", "next_city"),
            ("baselines", "plain", "cheapest_insertion"),
        ]:
            file = shutil.copy(EXAMPLES / f"{example}.py", study / group / "tsp")
            listed = YAML(typ="safe").load(runpy.run_path(file)["__doc__"].split("\n\n")[-1])
            block[group] = {starter: dict(block[group][starter]), **listed}
        for agent in block["agents"].values():
            agent.update(steps=20, cities=10)
    study.run("snakemake")

    rows = pd.read_csv(study / "results/comparisons.csv").set_index(["method", "rival"])
    assert set(rows.verdict) == {"undecided"}  # it has one seed
    for agent in ("mine", "next_city"):
        assert rows.difference[agent, f"{agent}/untrained"] < -20
        assert (agent, "cheapest_insertion") in rows.index
        curve = pd.read_csv(study / f"results/tsp/agents/{agent}/0/curve.csv").value
        assert curve.iloc[-1] < curve.iloc[0] / 3
