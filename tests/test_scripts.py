"""The benchmarks and scripts write the docs' figures, so each runs here at a tiny size.

The peers are not installed, so canned answers stand in for theirs.
"""

import ast
import json
import re
import subprocess
import sys
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from pkgutil import resolve_name
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from studies import CHECKOUT

from rlyard.study.commands.init import preset_params
from rlyard.study.params.blocks import family_params, read_params

FILES = sorted([*CHECKOUT.glob("benchmarks/*.py"), *CHECKOUT.glob("scripts/*.py")])
PAGES = sorted(CHECKOUT.glob("benchmarks/results/*.md"))


def is_missing(name):
    try:
        resolve_name(name)
    except (ImportError, AttributeError):
        return True
    return False


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_every_name_imported_from_rlyard_exists(file):
    names = [
        f"{node.module}.{alias.name}"
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rlyard")
        for alias in node.names
    ]
    assert [name for name in names if is_missing(name)] == []


@pytest.fixture
def load(monkeypatch):
    """Imports a script afresh, as if it were run in the checkout, with other constants."""
    monkeypatch.chdir(CHECKOUT)

    def script(path, **constants):
        spec = spec_from_file_location(path.replace("/", "_"), CHECKOUT / f"{path}.py")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        for name, value in constants.items():
            monkeypatch.setattr(module, name, value)  # which refuses a name that it lacks
        return module

    return script


def table_in(text):
    """The other cells of each row of Markdown, by its first."""
    rows = [line.strip("|").split("|") for line in text.splitlines() if line.startswith("| ")]
    return {first.strip(): [cell.strip() for cell in rest] for first, *rest in rows}


def write_square(folder, optimum):
    """Four cities whose shortest tour is 400 long."""
    folder.mkdir()
    cities = "1 0 0\n2 100 100\n3 0 100\n4 100 0"
    head = "NAME: square\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D"
    (folder / "square.tsp").write_text(f"{head}\nNODE_COORD_SECTION\n{cities}\nEOF\n")
    (folder / "optima.csv").write_text(f"name,optimum\nsquare,{optimum}\n")


def test_a_record_is_replaced_only_by_a_benchmark_that_succeeds(load, tmp_path):
    recorder = load("benchmarks/record", FOLDER=tmp_path)
    (tmp_path / "results").mkdir()
    script, page = tmp_path / "toy.py", tmp_path / "results/toy.md"
    script.write_text('"""Toy.\n\nDivides."""\nimport sys\nprint(1 / int(sys.argv[1]))')
    recorder.record("toy", ["4"])
    with pytest.raises(subprocess.CalledProcessError):
        recorder.record("toy", ["0"])
    recorded = page.read_text()
    assert recorded.startswith("# Toy\n\nDivides.\n") and recorded.endswith("\n\n0.25\n")

    script.write_text('"""Toy.\n\nInverts."""\nraise SystemExit("it was run")')
    recorder.refresh()
    assert page.read_text() == recorded.replace("Divides", "Inverts")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_each_page_has_its_scripts_method_and_a_way_to_repeat_it(load, page):
    method = load("benchmarks/record").method_of(page.stem)
    assert page.read_text().startswith(method), "run python benchmarks/record.py"
    assert re.search(rf"\$\(RECORD\) {page.stem}\b", (CHECKOUT / "Makefile").read_text())
    assert f"results/{page.name})" in (CHECKOUT / "docs/benchmarks.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("family", ["tsp"])  # which runs it beside that family's compiled code
class TestTours:
    def test_tsplib_gives_the_gap_to_the_stated_optimum(
        self, load, tmp_path, monkeypatch, capsys, family
    ):
        write_square(tmp_path / "tsplib", optimum=320)
        options = ["--seconds=0.01", "--method=local_search", "--method=farthest_insertion"]
        monkeypatch.setattr(sys, "argv", ["tsplib.py", str(tmp_path / "tsplib"), *options])
        load("benchmarks/tsplib").main()
        table = table_in(capsys.readouterr().out)
        for method in ("`local_search`", "`farthest_insertion`"):
            assert table[method][:3] == ["1 with coordinates", "25.000%", "25.00% (square)"]

    def test_tours_keeps_the_direction_of_one_way_costs(self, load, tmp_path, family):
        tours = load("benchmarks/tours", SECONDS=0.01, SMALL_SECONDS=0.01)
        write_square(tmp_path / "tsplib", optimum=320)
        (tmp_path / "atsp").mkdir()
        (tmp_path / "atsp/optima.csv").write_text("name,optimum\nring,2\n")
        (tmp_path / "atsp/ring.atsp").write_text("EDGE_WEIGHT_SECTION\n0 1 9\n9 0 1\n1 9 0\nEOF")
        large = [{"name": f"big{gap}", "size": 1001, "gap": gap, "seconds": 3} for gap in (1, 2)]
        symmetric = [*large, *tours.two_way(tmp_path, 0)]
        table = table_in(tours.report(symmetric, list(tours.one_way(tmp_path, 0))))
        assert table["**Mean of these 2**"] == ["1.500", "3.00"]
        assert table["**Mean of 1 with up to 1,000 cities**"][0] == "25.000"
        assert table["ring"][0] == "50.000"

    def test_scale_solves_a_file_with_the_real_command(self, load, tmp_path, family):
        (tmp_path / "cities.csv").write_text("x,y\n0,0\n3,4\n0,4\n3,0\n")
        solve = load("benchmarks/scale").solve
        length, _, megabytes = solve(tmp_path / "cities.csv", 4, "--method=nearest_neighbour")
        assert length == 14 and megabytes > 10

    def test_training_charges_the_runs_that_fell_short(self, load, tmp_path, capsys, family):
        training = load("benchmarks/training", STEP_LADDER=(0, 1))
        cases = training.make_cases(tmp_path / "train", 2)
        untrained, _ = training.train(tmp_path, cases, 0, 0)
        assert untrained.shape == (2,) and untrained.min() >= 0
        # The first rung wins on the mean, but not on each half.
        runs = {0: (np.array([0.0, 1.5]), 2.0), 1: (np.array([1.0, 0.5]), 3.0)}
        cheapest = partial(training.cheapest_run, lambda steps, seed: runs[steps], digits=2)
        assert cheapest(np.ones(2), 0) == (3.0, 5.0)
        assert cheapest(np.zeros(2), 1) == (np.inf, np.inf)
        table = table_in(capsys.readouterr().out)
        assert table["rlyard, seed 0"] == ["0.75", "3.0", "5.0"]
        assert table["rlyard, seed 1"][0] == "not reached"

    def test_shipped_scores_the_weights_and_their_untrained_self(
        self, load, tmp_path, capsys, family
    ):
        params = preset_params("smoke")
        params["tsp"]["data"]["test"].update(
            sets=[{"cities": 10, "count": 3}], distributions=["uniform"]
        )
        params["tsp"]["evaluation"]["decodings"]["pomo"] = ["greedy"]
        shipped = load("benchmarks/shipped", read_params=lambda: params)
        metric, digits, files = shipped.SHIPPED[family]
        scores = shipped.scores_of(family, files, tmp_path)
        shipped.print_table(scores, metric, digits)
        table = table_in(capsys.readouterr().out)
        assert table.pop("`gap`") == ["uniform10 (3)"]
        means = scores[scores.metric == "gap"].groupby("method").value.mean()
        assert set(means.index) == {"pomo/greedy", "pomo/greedy/untrained"}
        for method, mean in means.items():
            assert table[f"`{method}`"][0].startswith(f"{mean:z.2f} [")


def test_the_routing_page_is_the_one_that_its_runs_give(load):
    results = CHECKOUT / "benchmarks/results"
    made = table_lines(load("benchmarks/routing").report(pd.read_csv(results / "routing.csv")))
    kept = table_lines((results / "routing.md").read_text())
    assert len(made) == len(kept) > 1
    for ours, theirs in zip(made[1:], kept[1:], strict=True):
        assert ours[:4] == theirs[:4]
        assert float(ours[4]) == pytest.approx(float(theirs[4]), abs=0.011)  # the runs are rounded


def table_lines(text):
    return [line.split(" | ") for line in text.splitlines() if line.startswith("| ")]


@pytest.mark.slow
@pytest.mark.parametrize("family", ["vrp"])
def test_routing_gives_no_gap_to_an_infeasible_answer(load, tmp_path, family):
    (tmp_path / "two.vrp").write_text(
        "NAME : two\nTYPE : CVRP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 1\n"
        "NODE_COORD_SECTION\n1 0 0\n2 0 10\n3 0 20\nDEMAND_SECTION\n1 0\n2 1\n3 1\n"
        "DEPOT_SECTION\n1\n-1\nEOF\n"
    )
    (tmp_path / "two.sol").write_text("Route #1: 1\nRoute #2: 2\nCost 60\n")
    overloaded = {"routes": [[1, 2]], "seconds": 0, "megabytes": 0}
    (tmp_path / "routing_peer.py").write_text(f"print({json.dumps(overloaded)!r})")
    routing = load("benchmarks/routing", HERE=tmp_path)
    suite = routing.Suite("Two", [tmp_path / "two.vrp"], 0.01, ("learned", "rule", "PyVRP"))
    options = SimpleNamespace(peer_python=sys.executable, keep=None, peers_only=False)
    gaps = {row["solver"]: row["gap"] for row in routing.measure(suite, options)}
    assert gaps == {"learned": 0, "rule": 0, "PyVRP": None}


@pytest.mark.slow
@pytest.mark.parametrize("family", ["hls"])
def test_scheduling_runs_its_generated_graphs_through_each_method(load, tmp_path, capsys, family):
    scheduling = load("benchmarks/scheduling", METHODS=["list", "asap", "priority"])
    for shape in ("kernels", "chain"):
        (tmp_path / "graph.dot").write_text(scheduling.dot_text(shape, 12))
        assert len(scheduling.read_dot(tmp_path / "graph.dot").labels) == 12
    scheduling.express(tmp_path)
    table = table_in(capsys.readouterr().out)
    # At each of three deadlines, a chain needs one multiplier and one adder.
    assert table["Method"][0] == "Units on 3 cases"
    assert table["`list`"][:2] == table["`priority`"][:2] == ["6", "3"]
    assert float(table["`move`, untrained"][0]) == 6


@pytest.mark.slow
@pytest.mark.parametrize("family", ["control"])
class TestControl:
    def test_both_q_learning_loops_run(self, load, tmp_path, family):
        control = load("benchmarks/control")
        task = self.task(control, tmp_path, "FrozenLake-v1")
        assert control.python_loop("FrozenLake-v1", 200) > 0
        assert control.compiled_loop(task, 2, 1000) > 0

    @pytest.mark.parametrize(("threshold", "reached"), [(0, True), (501, False)])
    def test_dqn_says_whether_it_reached_the_threshold(
        self, load, tmp_path, family, threshold, reached
    ):
        control = load("benchmarks/control", THRESHOLD=threshold)
        settings = control.dqn.Settings(kind="dqn", steps=64, warm_up=32, validations=1)
        task = self.task(control, tmp_path, control.POLE)
        assert control.our_dqn(settings, task, 0, tmp_path)[1:] == [64, reached]

    def test_ppo_is_set_beside_the_peers_median(self, load, tmp_path, capsys, family):
        ppo = load("benchmarks/ppo", EPISODES=1, EVERY=64, SEEDS=range(3))
        settings = ppo.ppo.Settings(kind="ppo", steps=64, lanes=4, horizon=16, epochs=1)
        (tmp_path / "first").mkdir()
        run = ppo.our_run(settings, ppo.pendulum(tmp_path / "first"), 0, tmp_path / "first")
        assert (run.steps, run.reached) == (64, False)
        ppo.our_run = lambda settings, task, seed, folder: run._replace(seconds=[1, 2, 9][seed])
        ppo.peer_run = lambda python, task, seed: ppo.Run([5, 7, 9][seed], 10, True)
        ppo.main("python", tmp_path)
        printed = capsys.readouterr().out
        assert table_in(printed)["rlyard"][0] == "1.0 (missed), 2.0 (missed), 9.0 (missed)"
        assert "The ratio of the medians is 3.5." in printed

    def task(self, control, folder, name):
        data = family_params(preset_params("smoke"), "control").data("train")
        only = data.model_copy(update={"tasks": {name: data.tasks[name]}})
        control.generate(only, control.StageJob(name="train", out=folder))
        return control.load_tasks(folder)[name]


def test_paper_hours_scales_the_timed_steps_to_all_of_them(load, tmp_path):
    clock = iter([100, 102, 104, 106])  # the first step is not timed
    hours = load("benchmarks/paper_hours", CLOCK=clock.__next__, SECONDS_A_LOOP=5)
    job = hours.TimedJob(name="toy", out=tmp_path, seed=0, data={})
    assert list(job.resumable(9000, [])) == [0, 1, 2, 3]
    assert job.hours == 5


@pytest.mark.slow
@pytest.mark.parametrize("family", ["graph"])
def test_paper_hours_trains_the_presets_agents(load, tmp_path, monkeypatch, capsys, family):
    params = preset_params("paper")
    hours = load("benchmarks/paper_hours", read_params=lambda: params, SECONDS_A_LOOP=0.01)
    hours.FEW["graphs"] = 5
    monkeypatch.chdir(tmp_path)
    hours.measure(family)
    name, _, estimate = capsys.readouterr().out.partition(": ")
    assert name == "graph dqn" and float(estimate.split()[0]) > 0


def test_overhead_gives_each_tools_median_with_nothing_to_do(load, tmp_path, capsys):
    overhead = load("benchmarks/overhead")
    snakemake, dvc = iter([1, 9, 2]), iter([5, 3, 30])
    study = SimpleNamespace(run=lambda: overhead.Cost(0, 0, next(snakemake)), repro=dvc.__next__)
    overhead.run_smoke = lambda folder, families: (study, 60)
    overhead.edit_loop(tmp_path, ["tsp"])
    assert list(table_in(capsys.readouterr().out).values())[1:] == [["60.0"], ["2.0"], ["5.0"]]


def test_tuning_searches_only_what_is_named(load):
    searching = load("scripts/tune_baselines").searching
    params = searching(["hls", "bbo/de"])
    named = {family: family_params(params, family).outline.search.baselines for family in params}
    assert named == {"bbo": ["de"], "hls": ["sampled_list", "iterated_list"], "populations": []}
    assert searching([])["populations"]["search"]["baselines"] == ["forager", "hunter"]
    with pytest.raises(SystemExit, match="no grid for bbo/ed"):
        searching(["hls", "bbo/ed"])


@pytest.mark.parametrize("keeps_plain", [False, True])
def test_the_routing_controls_are_tuned_as_the_long_preset_trains(load, tmp_path, keeps_plain):
    never_run = SimpleNamespace(run=lambda *_, **__: None)
    tuning = load("scripts/tune_routing", STUDY=tmp_path, subprocess=never_run)
    long = preset_params("long")
    assert list(tuning.train(long["vrp"], keeps_plain, [])) == ["tuned", "rule"]
    written = family_params(read_params(tmp_path / "params.yaml"), "vrp")
    agent = family_params(long, "vrp").method("agents", "steered")[1]
    for name, learns in [("tuned", "constants"), ("rule", "rule")]:
        found = written.method("agents", f"for_{name}")[1]
        assert (found.init_from is not None) == keeps_plain
        changes = {"learns": learns, "init_from": found.init_from}
        changes["steps"] = 0 if keeps_plain else agent.steps
        assert found == agent.model_copy(update=changes)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["bbo", "hls", "control", "games", "feedback"])
def test_each_picture_is_drawn(load, family):
    figure = getattr(load("scripts/draw_pictures"), family)()
    assert len(figure.axes) > 1 and all(axes.get_title() for axes in figure.axes)


def test_simulated_questions_are_seldom_answered_falsely_and_mostly_decided(load):
    verdicts = load("benchmarks/verdicts")
    simulate, world = verdicts.simulate, verdicts.World
    for case, gain, target in [
        (world(2), 0, 0.05),
        (world(1, "failing"), 0, 0.1),
        (world(1), -1, 0.025),
        (world(1, "normal", "lognormal", 0.2, 0.5, 3.0), 0, 0.045),
    ]:
        chance = 2 * (target * (1 - target) / 200) ** 0.5  # two standard errors of so few studies
        assert simulate(case, gain, 200).false <= target + chance, case
    assert simulate(verdicts.RARE, -1, 50).false == 0
    assert all(simulate(verdicts.QUIET, gain, 50).decided >= 0.95 for gain in (0, 2))
