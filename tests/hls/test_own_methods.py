"""rlyard.hls, the scoring of any solver, the starters and the example."""

import runpy
import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import torch
from hls.problems import limited, optimum, timed
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench
from matplotlib.text import Text
from ruamel.yaml import YAML
from studies import CHECKOUT, Study

from rlyard import hls
from rlyard.contract import MethodError
from rlyard.families.hls.baselines import lower_bound
from rlyard.families.hls.figures import draw
from rlyard.families.hls.scoring import score
from rlyard.study.commands.init import init_study
from rlyard.study.commands.new import new_method
from rlyard.study.commands.visit import visiting
from rlyard.study.work.jobs import ScoringJob, TrainingJob

SETS = [
    {"generator": "layered", "count": 3, "operations": [10, 15]},
    {"generator": "scarce", "count": 3, "operations": [15, 20]},
]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("own"), "hls", "smoke", sets=SETS)


@pytest.fixture
def job(bench, tmp_path):
    data, evaluation = {"generated": bench.folder / "test"}, bench.params.evaluation()
    return ScoringJob(name="mine", out=tmp_path, seed=0, data=data, evaluation=evaluation)


def one_at_a_time(problem):
    return np.cumsum(problem.delays) - problem.delays


def longest_first(problem):
    return hls.list_schedule(problem, problem.tails)


@pytest.mark.parametrize("form", [list, np.array, torch.tensor])
def test_a_schedule_in_any_form_gets_its_true_latency_and_a_task_may_be_declined(job, form):
    truth = {}

    def solver(problem):
        if problem.units is None:
            raise hls.Declined
        truth["scarce", problem.name] = problem.delays.sum()
        return form(one_at_a_time(problem))

    score(solver, job, variant="slow", untrained=True)
    assert {row[:2]: row[5] for row in job.scores if row[4] == "latency"} == truth
    assert len(truth) == 3 and {row[2] for row in job.scores} == {"mine/slow/untrained"}


@pytest.mark.parametrize(
    ("solver", "cause"),
    [
        (lambda p: None, "returned None in place of a schedule"),
        (lambda p: p.earliest[1:], r"returned \d+ starts for \d+ operations"),
        (lambda p: p.earliest * np.nan, "returned the start nan for operation 0"),
        (lambda p: p.earliest - 1, "returned the start -1 for operation 0"),
        (lambda p: p.earliest * 0, r"returned an invalid schedule: operation \d+ starts before"),
        (lambda p: p.earliest + 999, r"returned an invalid schedule: ends at \d+, after the"),
        (lambda p: p.earliest, r"returned an invalid schedule: uses \d+ units of \w+, but has 1"),
        (lambda p: p.delays.fill(0), "raised ValueError: assignment destination is read-only"),
        (lambda p: hls.list_schedule(p, p.tails * np.nan), "raised ValueError: the priority of"),
    ],
)
def test_a_fault_names_the_method_the_instance_and_the_cause(job, solver, cause):
    seen = []
    with pytest.raises(MethodError, match=f": it {cause}") as caught:
        score(lambda problem: seen.append(problem) or solver(problem), job)
    task = "layered" if seen[-1].units is None else "scarce"
    assert str(caught.value).startswith(f"mine failed on {task} {seen[-1].name}: it ")
    assert (caught.value.__cause__ is not None) == cause.startswith("raised")


@given(timed(5) | limited(5), st.integers(0, 999))
def test_any_priorities_give_a_valid_schedule_that_never_beats_the_optimum(goal, seed):
    problem = hls.Problem("p", goal)
    starts = hls.list_schedule(problem, np.random.default_rng(seed).normal(size=problem.size))
    assert hls.cost(problem, starts) >= optimum(goal) - 1e-9


def test_the_longest_path_first_is_the_packaged_list_scheduling(bench, job):
    score(longest_first, job)
    bench.baseline("list")
    assert [row[5] for row in job.scores] == bench.scores.value.tolist()


def test_the_chart_has_each_schedule_beside_the_reference_but_no_lower_bound(job, tmp_path):
    score(longest_first, job, variant="long")
    bounds = replace(job, out=tmp_path / "bounds")
    bounds.out.mkdir()
    lower_bound.evaluate(lower_bound.Settings(kind="lower_bound"), bounds)
    results = Mock(data=job.data, outputs={"mine": [tmp_path], "lower_bound": [bounds.out]})
    draw(results)
    panels = results.add_figure.call_args.args[1].subfigs
    titles = [text.get_text() for panel in panels for text in panel.findobj(Text)]
    drawn = [title.split(":")[0] for title in titles if title.endswith(" cycles")]
    assert drawn == ["optimum", "mine/long"]


def test_validation_is_apart_from_training_and_checks_schedules_too(bench, tmp_path):
    job = TrainingJob(name="mine", out=tmp_path, seed=0, data={"generated": bench.folder / "train"})
    parts = [hls.training_problems(job), hls.validation_problems(job)]
    graphs = [problem.edges.tobytes() for part in parts for problem in part]
    assert all(parts) and len(set(graphs)) == len(graphs) == 6
    with pytest.raises(MethodError, match=r"mine failed in validation on layered .*starts before"):
        hls.validation_excess(lambda problem: [0] * problem.size, job)


@pytest.mark.slow
def test_the_starters_and_the_example_learn_and_are_compared(tmp_path):
    study = Study(tmp_path / "study")
    init_study(study.path, "smoke", ["hls"])
    with visiting(study.path):
        new_method("agents", "hls", "mine")
        new_method("baselines", "hls", "plain")
    example = CHECKOUT / "examples/methods/feed_the_bottleneck.py"
    shutil.copy(example, study / "baselines/hls")
    listed = YAML(typ="safe").load(runpy.run_path(example)["__doc__"].split("\n\n")[-1])
    with study.editing() as params:
        block = params["hls"]
        block.update(seeds=[0], controls={}, comparisons=[])
        block["agents"] = {"mine": dict(block["agents"]["mine"], steps=15)}
        block["baselines"] = {"plain": dict(block["baselines"]["plain"]), **listed}
        for split in block["data"].values():
            scarce = {"generator": "scarce", "count": 24, "operations": [30, 50]}
            split.update(sets=[scarce], passes=5, proof_work=0.001)
    study.run("snakemake")

    rows = pd.read_csv(study / "results/comparisons.csv").set_index("rival")
    assert set(rows.verdict) == {"undecided"}  # it has one seed
    assert rows.difference["mine/untrained"] < -1 and "feed_the_bottleneck" in rows.index
