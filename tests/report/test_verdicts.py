from itertools import product

import numpy as np
import pytest

from rlyard.contract import Metric
from rlyard.report import verdicts
from rlyard.report.scoreboard import Scoreboard
from rlyard.study.stage.jobs import ScoringJob, save_scores

LEVELS = {"agent": 5, "agent/untrained": 9, "weak": 7, "equal": 5, "strong": 1}


def scoreboard(folder, better, pooled=True, instances_of_weak=30):
    generator, jobs = np.random.default_rng(3), []
    for method, level in LEVELS.items():
        for seed in range(3):
            name, _, untrained = method.partition("/")
            job = ScoringJob(name=name, out=folder, seed=seed, data={}, evaluation=None)
            for task in ("NA", "big"):
                count = instances_of_weak if name == "weak" else 30
                scores = {f"{k:03}": {"cost": generator.normal(level)} for k in range(count)}
                job.record(task, scores, cpu_seconds=1 + seed, untrained=bool(untrained))
            jobs.append(job)
    save_scores(jobs, folder)
    return Scoreboard([folder], {"cost": Metric(label="", better=better, pooled=pooled)}, ["agent"])


def test_an_agent_that_loses_is_reported_as_losing(tmp_path):
    board = scoreboard(tmp_path, "lower")
    assert verdicts.agent_verdicts(board, "agent") == [
        "agent beats its untrained self and weak; it loses to strong;"
        " it cannot be told apart from equal."
    ]
    [headline] = verdicts.headlines(board)
    assert headline["classical"]["method"] == "strong"
    assert headline["verdict"] == "The classical method wins"
    assert board.cpu_seconds("all", "agent") == 4


def test_higher_is_better_and_unpooled_tasks_are_judged_one_by_one(tmp_path):
    board = scoreboard(tmp_path, "higher", pooled=False)
    assert [(row["task"], row["classical"]["method"]) for row in verdicts.headlines(board)] == [
        ("NA", "weak"),
        ("big", "weak"),
    ]
    assert verdicts.agent_verdicts(board, "agent")[1].startswith("On big, agent beats strong;")


def test_methods_that_met_different_instances_are_not_compared(tmp_path):
    with pytest.raises(ValueError, match="met different instances"):
        scoreboard(tmp_path, "lower", instances_of_weak=29).compare("big", "agent", "weak")


def test_a_single_score_decides_nothing(tmp_path):
    jobs = [ScoringJob(name=name, out=tmp_path, seed=0, data={}, evaluation=None) for name in "ab"]
    for cost, job in enumerate(jobs):
        job.record("task", {"only": {"cost": cost}}, cpu_seconds=1)
    save_scores(jobs, tmp_path)
    board = Scoreboard([tmp_path], {"cost": Metric(label="", better="lower")}, ["a"])
    assert board.compare("task", "a", "b").outcome == "undecided"


def test_an_optimum_that_both_reach_is_a_draw_and_verdicts_are_grouped(tmp_path):
    jobs = [ScoringJob(name=name, out=tmp_path, seed=0, data={}, evaluation=None) for name in "ab"]
    for job in jobs:
        for task, cost in [("x", 1), ("y", 2), ("z", job.name == "a")]:
            job.record(task, {str(k): {"cost": cost + k} for k in range(5)}, cpu_seconds=1)
    save_scores(jobs, tmp_path)
    board = Scoreboard([tmp_path], {"cost": Metric(label="", better="lower", pooled=False)}, ["a"])
    assert verdicts.overview(verdicts.headlines(board)) == [
        {"verdict": "They score the same", "tasks": ["x", "y"]},
        {"verdict": "The classical method wins", "tasks": ["z"]},
    ]


@pytest.mark.parametrize(
    ("tasks", "judged"),
    [(["small", "large"], ["small", "large (wins)"]), (["large"], ["large"])],
)
def test_a_task_without_the_first_metric_is_judged_by_the_next(tmp_path, tasks, judged):
    jobs = [ScoringJob(name=name, out=tmp_path, seed=0, data={}, evaluation=None) for name in "ab"]
    for (level, job), task in product(enumerate(jobs), tasks):
        values = {"wins": level} | ({"exact": level} if task == "small" else {})
        job.record(task, dict.fromkeys("xyz", values), cpu_seconds=1)
    save_scores(jobs, tmp_path)
    metric = Metric(label="", better="higher", pooled=False, compared=True)
    rows = verdicts.headlines(Scoreboard([tmp_path], {"exact": metric, "wins": metric}, ["a"]))
    assert [row["task"] for row in rows] == judged
    assert {row["verdict"] for row in rows} == {"The classical method wins"}
