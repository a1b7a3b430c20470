"""Users' solvers in games, feedback, graph, transfer and populations: starters, faults, costs."""

import json
from functools import cache
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from jobs import Bench
from PIL import Image

from rlyard import feedback, games, graph, populations, transfer
from rlyard.contract import Declined, InputError, MethodError
from rlyard.families.transfer.rooms import LIMITS

pytestmark = pytest.mark.xdist_group("small solvers")
DATA = {
    "games": {
        "positions": 200,
        "games": {"grid": {"game": "tic_tac_toe", "rows": 3, "columns": 3}},
    },
    "feedback": {"rounds": 2},
    "graph": {"cases": {"small": {"graphs": 40, "nodes": 18, "injected": 2, "edges": 2}}},
    "transfer": {"episodes": 8},
    "populations": {"worlds": 2, "ticks": 60},
}
BRIEFER = {"populations": {"steps": 10}}
EXAMPLES = {"graph": "example.json", "transfer": "paths.json", "populations": "example.gif"}


class StarterBench(Bench):
    def method(self, group, name, changes):
        if name not in ("agent", "baseline"):
            return super().method(group, name, changes)
        module = self.params.family.module(f"starters.{name}")
        return module, module.Settings(kind=name, **changes)

    def score(self, solver, out=None):
        job = self._scoring("mine", 0)
        job.out = out or job.out
        self.params.family.module("scoring").score(solver, job, variant="", untrained=False)
        return job


@pytest.fixture(scope="module")
def bench_of(tmp_path_factory):
    @cache
    def bench(family):
        return StarterBench(tmp_path_factory.mktemp(family), family, "smoke", **DATA[family])

    return bench


def guessing(guess):
    return lambda game, rng: SimpleNamespace(guess=lambda: guess, learn=lambda bag, rating: None)


def acting(act, task="herbivores"):
    def solver(name):
        if name != task:
            raise Declined
        return lambda *arguments: act(len(arguments[0]))

    return solver


IDLE = {
    "games": lambda game: lambda positions: np.zeros((len(positions), 9)),
    "feedback": feedback.Guesser,
    "graph": lambda victims: [[]] * len(victims.labels),
    "transfer": acting(np.zeros, 1),
    "populations": acting(lambda n: np.zeros((n, 2))),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "task", "metric", "chance", "gain"),
    [
        ("games", "grid", "optimal_moves", "random", 0.3),
        ("feedback", "exact", "attempts", "no_repeats", -4),
        ("graph", "small", "accuracy_lost", "random", 4),
        ("transfer", "keys_1", "detour", "random", -10),
        ("populations", "herbivores", "gain", "random", 5),
    ],
)
def test_the_starters_beat_chance_and_the_agent_its_untrained_self(
    bench_of, monkeypatch, family, task, metric, chance, gain
):
    for unjudged_room in (2, 3):
        monkeypatch.setitem(LIMITS, unjudged_room, 1)
    bench = bench_of(family)
    means = bench.evaluate(bench.train("agent", **BRIEFER.get(family, {})))[:, task, metric]
    by_chance, by_rule = (bench.baseline(name)[task, metric] for name in (chance, "baseline"))
    assert (means["agent"] - means["agent/untrained"]) / gain > 1
    assert (means["agent"] - by_chance) / gain > 1 and (by_rule - by_chance) / gain > 1
    assert bench.curves().groupby("metric").size().min() > 2


@pytest.mark.parametrize(
    ("family", "solver", "message"),
    [
        (
            "games",
            lambda game: lambda p: p,
            r"grid: it returned ratings of the shape \(1,\), not \(1, 9\)",
        ),
        ("games", lambda game: lambda p: np.full((len(p), 9), np.nan), "NaN in its ratings"),
        ("games", lambda game: 1 / 0, "grid: it raised ZeroDivisionError"),
        ("feedback", guessing(20), "exact red red red 0: it returned 20 in its guess.* 0 to 19"),
        ("feedback", guessing(None), "returned None as its guess, and not numbers"),
        ("feedback", guessing([0, 1]), r"guess of the shape \(2,\)"),
        ("graph", lambda v: [[0, 1, 2]] * len(v.labels), "small: it returned 3 edges.*budget is 2"),
        ("graph", lambda v: [[5, 5]] * len(v.labels), "an edge twice for graph 0"),
        ("graph", lambda v: [[-1]] * len(v.labels), "returned -1 in its edges.* 0 to 35"),
        ("graph", lambda v: [0, 1], r"edges of the shape \(2,\), not \(1, any\)"),
        ("graph", lambda v: [[0], [1, 2]], "as its edges, and not numbers"),
        ("transfer", acting(lambda n: [4] * n, 1), "keys_1: it returned 4 in its moves.* 0 to 3"),
        ("transfer", acting(lambda n: [0.5] * n, 2), "keys_2: it returned 0.5 in its moves"),
        ("populations", acting(np.zeros), r"herbivores 0: .* shape \(30,\), not \(30, 2\)"),
        ("populations", acting(lambda n: np.full((n, 2), np.inf)), "an infinite turn or speed"),
        ("populations", acting(lambda n: [3] * n, "bees"), "bees: it returned 3 in its moves"),
    ],
)
def test_a_bad_answer_is_blamed_on_its_method(bench_of, family, solver, message):
    with pytest.raises(MethodError, match=f"^mine failed on .*{message}"):
        bench_of(family).score(solver)


def spoiling(solver):
    """Wipes every array that it is given, once it has answered."""

    def wipe(value):
        parts = value if isinstance(value, tuple) else getattr(value, "__dict__", {}).values()
        for array in (value, *parts):
            if isinstance(array, np.ndarray) and array.flags.writeable:
                array[...] = 0

    def spoil(*arguments):
        answer = solver(*arguments)
        for argument in arguments:
            wipe(argument)
        return spoiling(answer) if callable(answer) else answer

    return spoil


@pytest.mark.parametrize("family", DATA)
def test_a_solver_cannot_alter_its_instance(bench_of, family):
    bench, solver = bench_of(family), IDLE[family]
    assert bench.score(spoiling(solver)).scores == bench.score(solver).scores != []


@pytest.mark.parametrize("family", DATA)
def test_the_cost_is_the_solvers_work_and_its_set_up_alone(bench_of, family, monkeypatch):
    """The clock moves only in the solver's set-up, and in the family's check of an answer."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr("time.process_time", lambda: clock.now)

    def checking(answer):
        clock.now += 1000
        return answer

    def solver(*arguments):
        made = IDLE[family](*arguments)
        clock.now += 1
        return made

    monkeypatch.setattr("rlyard.learn.answers.as_array", checking)
    costs = {row[-1] for row in bench_of(family).score(solver).timings}
    assert costs == {{"feedback": 2 * 20, "populations": 2}.get(family, 1)} and clock.now > 1000


@pytest.mark.parametrize("family", EXAMPLES)
def test_only_an_agents_test_keeps_an_example_and_it_may_decline_everything(
    bench_of, family, tmp_path
):
    def declining(problem):
        raise Declined

    bench, (declined, kept) = bench_of(family), (tmp_path / name / "0" for name in "ab")
    bench.score(IDLE[family], tmp_path)
    assert not list(tmp_path.iterdir())
    for solver, out in [(declining, declined), (IDLE[family], kept)]:
        out.mkdir(parents=True)
        scores = bench.score(solver, out).scores
        pd.DataFrame({"task": [row[0] for row in scores]}).to_csv(out / "scores.csv")
        assert (out / EXAMPLES[family]).exists() and bool(scores) == (out == kept)
    if family == "populations":
        with Image.open(kept / "example.gif") as gif:
            assert gif.n_frames > 100
    else:
        assert len(json.loads((kept / EXAMPLES[family]).read_text())[""]) == 1
    figures = []
    results = SimpleNamespace(
        data={"generated": bench.folder / "test"},
        outputs={"declining": [declined], "idle": [kept]},
        add_figure=lambda name, figure, caption: figures.append(figure),
        add_note=lambda text: None,
        path=tmp_path.joinpath,
    )
    import_module(f"rlyard.families.{family}.figures").draw(results)
    titles = " ".join(axes.get_title() for axes in figures[0].axes)
    assert ("life.gif" if family == "populations" else "idle") in titles


@pytest.mark.parametrize("module", [games, feedback, graph, transfer, populations])
def test_a_scoring_job_gives_no_instances_to_validate_on(module):
    with pytest.raises(InputError, match="only the job that `train` is given"):
        module.validate(None, SimpleNamespace(name="mine"))
