"""Generated fleet problems, and how a study stores, shows and scores them."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from rlyard import vrp
from rlyard.contract import InputError, MethodError
from rlyard.families.vrp.agents import steered
from rlyard.families.vrp.construction import Routing
from rlyard.families.vrp.generate import read_folder
from rlyard.families.vrp.problem.cases import RoutingCase, load_cases, save_cases
from rlyard.families.vrp.problem.checker import check
from rlyard.families.vrp.problem.distributions import DISTRIBUTIONS, capacity
from rlyard.families.vrp.problem.drawing import draw_routes
from rlyard.families.vrp.problem.instance import Instance, Route, Vehicle
from rlyard.families.vrp.problem.mixed import FEATURES, mixed, planted, with_hired_vehicles
from rlyard.families.vrp.scoring import score
from rlyard.families.vrp.starters import agent, baseline
from rlyard.study.work.jobs import ScoringJob, StageJob, TrainingJob

RELEASED = Path(__file__).parents[1] / "released/bcbc62e/vrp_cases"
ALL_AT_ONCE = set(FEATURES) - {"backhauls"}
SHOWS = {
    "sizes": lambda i: len({(each.fixed_cost, each.distance_cost) for each in i.fleet}) > 2,
    "depots": lambda i: len({each.start for each in i.fleet}) == i.depots > 1,
    "skills": lambda i: any(each.barred for each in i.fleet),
    "limits": lambda i: i.fleet[0].max_duration < math.inf,
    "open": lambda i: i.fleet[0].end is None,
    "reloads": lambda i: i.fleet[0].reloads_at and i.fleet[0].count and i.releases.any(),
    "breaks": lambda i: i.fleet[0].rest,
    "time_costs": lambda i: i.fleet[0].time_cost,
    "balance": lambda i: i.balance and i.balance_weight,
    "windows": lambda i: len(np.unique(i.windows)) > 10,
    "several_windows": lambda i: np.isfinite(i.gaps).any(),
    "prizes": lambda i: np.isfinite(i.prizes).any(),
    "loads": lambda i: i.demands.shape[1] > 1,
    "pickups": lambda i: (i.pickups * i.demands).any(),
    "backhauls": lambda i: i.pickups.any() and i.backhauls == "after_a_delivery",
    "pairs": lambda i: len(i.pairs) > 10 and i.fleet[0].fixed_cost,
}
# One vehicle drives 22 and pays 50, and two drive 4 and pay 100.
APART = Instance(
    name="apart",
    demands=[0, 1, 1],
    distances=[[0, 1, 1], [1, 0, 20], [1, 20, 0]],
    fleet=(Vehicle(fixed_cost=50),),
)


def rng(seed=0):
    return np.random.default_rng(seed)


def assert_same(ours, theirs):
    np.testing.assert_equal(vars(ours), vars(theirs))


def stored(folder, **instances):
    folder.mkdir(exist_ok=True)
    save_cases(folder, [RoutingCase(task, each, 1.0, "search") for task, each in instances.items()])
    return folder


def scores(solver, folder, **more):
    job = ScoringJob(
        name="mine", out=folder, seed=0, data={"generated": folder, **more}, evaluation=None
    )
    score(solver, job)
    return {(row[0], row[-2]): row[-1] for row in job.scores}


@pytest.mark.parametrize("feature", FEATURES)
def test_a_named_feature_is_there(feature):
    assert SHOWS[feature](mixed(rng(), 40, "", [feature]))


def test_features_that_mean_nothing_are_refused():
    with pytest.raises(ValueError, match="pair is no feature"):
        mixed(rng(), 9, "", ["pair"])
    with pytest.raises(ValueError, match="only one of the two"):
        mixed(rng(), 9, "", ["pickups", "backhauls"])


def test_the_planted_plan_serves_everyone_and_breaks_no_rule():
    for seed in range(200):
        size = [2, 3, 7, 15, 30][seed % 5]
        instance, plan = planted(rng(seed), size, "", None if seed % 7 else ALL_AT_ONCE)
        checked = check(instance, plan)
        assert (checked.violations, checked.left_out, len(instance.customers)) == ([], [], size)


def test_hired_vehicles_serve_anyone_alone_at_a_price():
    tight, plan = planted(rng(), 30, "", ["skills", "windows", "limits"])
    instance, kinds = with_hired_vehicles(tight), len(tight.fleet)
    alone = [Route([stop], kind) for stops, kind in plan for stop in stops]
    assert {each.kind for each in check(instance, alone).violations} == {"fleet"}
    hired = check(instance, [Route(stops, kind + kinds) for stops, kind in alone])
    assert hired.feasible
    assert hired.cost == pytest.approx(check(instance, alone).cost + 30 * 1000)


def test_a_fleet_is_stored_whole(tmp_path):
    instance = mixed(rng(), 30, "", ALL_AT_ONCE)
    (case,) = load_cases([stored(tmp_path, mixed=instance)])
    assert_same(case.instance, instance)
    assert case.instance.fleet[0].rest.duration == instance.fleet[0].rest.duration


def test_the_cases_of_the_last_release_open_and_are_generated_as_they_were():
    cases = {case.instance.name: case for case in load_cases([RELEASED])}
    for case in cases.values():
        problem = vrp.Problem(case.instance)
        assert vrp.cost(problem, [[each] for each in problem.customers]) == case.reference
    for name, make in DISTRIBUTIONS.items():
        assert_same(cases[name].instance, make(rng(), 5, name))
    open_, last = (vrp.Problem(cases[name].instance) for name in ("open", "last"))
    assert (open_.end, open_.vehicles, last.capacity) == (None, 5, 3)
    assert (last.end, last.demands.tolist()) == (1, [0, 0, 1, 2, 3])


@pytest.mark.parametrize(
    "solver",
    [
        lambda p: [[each] for each in p.customers],
        lambda p: [Route([each]) for each in p.customers if p.demands[each] <= p.capacity],
        lambda p: baseline.nearest_first(p, 0),
        agent.greedy(np.zeros(agent.FEATURES)),
        lambda p: Routing.arrays(p) and [Route([each]) for each in p.customers],
    ],
)
def test_a_solver_of_plain_problems_declines_fleets(tmp_path, solver):
    folder = stored(tmp_path, capacity=capacity(rng(), 5, ""), mixed=APART)
    assert {task for task, _ in scores(solver, folder)} == {"capacity"}


def test_the_gap_is_on_the_whole_cost_and_a_solver_of_fleets_is_held_to_the_rules(tmp_path):
    save_cases(tmp_path, [RoutingCase.solved("mixed", APART, [Route([1, 2])], "search")])
    found = scores(lambda p: [vrp.Route([1], 0), vrp.Route([2], 0)], tmp_path)
    assert list(found.values()) == pytest.approx([100 * (104 / 72 - 1), 4, 2])
    with pytest.raises(MethodError, match="miss customer 2"):
        scores(lambda p: p.fleet and [[1]], tmp_path)


def test_a_shorter_plan_with_more_vehicles_is_worse_where_the_fewest_are_asked_for(tmp_path):
    instance = replace(APART, fleet=(Vehicle(),), fewest_vehicles=True)
    save_cases(tmp_path, [RoutingCase.solved("own", instance, [Route([1, 2])], "folder")])
    assert scores(lambda p: [Route([2, 1])], tmp_path)["own", "gap"] == 0
    assert scores(lambda p: [Route([1]), Route([2])], tmp_path)["own", "gap"] == pytest.approx(
        400 / 22
    )


def test_a_folder_may_not_share_a_generated_tasks_name(tmp_path):
    own = stored(tmp_path / "own", mixed=APART)
    with pytest.raises(InputError, match="the folder name mixed is kept"):
        scores(None, stored(tmp_path, mixed=APART), mixed=own)


def test_a_folders_fleet_problems_are_a_task_apart_from_its_plain_ones(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    plain = (
        "TYPE: CVRP\nDIMENSION: 3\nCAPACITY: 2\nEDGE_WEIGHT_TYPE: EUC_2D\n"
        "NODE_COORD_SECTION\n1 0 0\n2 30 0\n3 30 40\nDEMAND_SECTION\n1 0\n2 1\n3 1\n"
    )

    def read(name, text, routes):
        (folder / f"{name}.vrp").write_text(f"{text}DEPOT_SECTION\n1\n-1\nEOF\n")
        (folder / f"{name}.sol").write_text(f"Route #1: {routes}\nCost 1\n")
        read_folder(folder, StageJob(name="mine", out=tmp_path))
        return {case.task: case.reference for case in load_cases([tmp_path])}

    assert read("prizes", plain + "PRIZE_SECTION\n1 0\n2 70\n3 9\n", "1") == {"mine": 69}
    assert read("plain", plain, "1 2") == {"mine": 120, "mine_fleets": 69}


def test_an_agent_meets_fleets_in_training_only_if_it_asks(tmp_path):
    folder = stored(tmp_path, plain=capacity(rng(), 5, "plain"), mixed=APART)
    job = TrainingJob(name="mine", out=tmp_path, seed=0, data={"generated": folder, "own": folder})

    def fleets(**share):
        problems = vrp.training_problems(job, count=20, customers=9, **share)(0)
        return {len(problem.customers) for problem in problems if not problem.is_plain}

    assert (fleets(), fleets(mixed_share=0.5)) == (set(), {2, 9})
    assert [problem.name for problem in vrp.validation_problems(job)] == ["plain"]
    assert len(vrp.validation_problems(job, fleets=True)) == 2
    job.data["own"] = stored(tmp_path / "fleets", mixed=APART)
    with pytest.raises(InputError, match="train_folders: mine takes none of the files"):
        fleets()


@pytest.mark.parametrize(
    ("files", "met"),
    [("plain", "ppp"), ("mixed", "mmmmm"), ("plain mixed", "pppmm")],
)
def test_each_phase_of_steered_meets_its_own_sort_of_file(tmp_path, monkeypatch, files, met):
    both = {"plain": capacity(rng(), 20, "plain"), "mixed": APART}
    folder = stored(tmp_path / "own", **{name: both[name] for name in files.split()})
    job = TrainingJob(name="a", out=tmp_path, seed=0, data={"own": folder}, validation=folder)
    searched = []

    def log_cost(start, *_):
        searched.append("p" if start.instance.is_plain else "m")
        return 0.0

    monkeypatch.setattr(steered, "log_cost", log_cost)
    monkeypatch.setattr(steered, "mean_gap", lambda *_: 0.0)
    steered.train(steered.Settings(kind="steered", steps=3, mixed_steps=2), job)
    assert "".join(searched[::2]) == met


def test_a_route_is_drawn_from_its_own_depot_and_through_its_reloads():
    instance = Instance(
        name="",
        depots=2,
        demands=np.zeros(5),
        coordinates=[[place, 0] for place in range(5)],
        fleet=(Vehicle(), Vehicle(start=1, end=None, reloads_at=(0,))),
    )
    draw_routes(axes := Figure().subplots(), instance, [Route([2, 0, 3], 1)])
    dashed = [list(line.get_xdata()) for line in axes.lines if line.get_linestyle() == "--"]
    assert dashed == [[1, 2], [2, 0], [0, 3]]
    marked = [(line.get_marker(), *line.get_xdata()) for line in axes.lines[-3:]]
    assert marked == [("x", 4), ("s", 0), ("s", 1)]
