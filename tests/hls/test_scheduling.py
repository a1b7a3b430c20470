import random
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hls.problems import any_classes, limited, optimum, timed
from hypothesis import given, settings
from hypothesis import strategies as st

import rlyard
from rlyard.families.hls.files.dot import read_dot
from rlyard.families.hls.problem.cases import judge, objective
from rlyard.families.hls.problem.checker import InvalidSchedule, check_schedule
from rlyard.families.hls.problem.design import Design, Timed, with_factor
from rlyard.families.hls.problem.generators import GENERATORS
from rlyard.families.hls.problem.graph import build_graph
from rlyard.families.hls.problem.library import two_classes
from rlyard.families.hls.search import decoders
from rlyard.families.hls.search.allocation import lower_bound
from rlyard.families.hls.search.exact import solve_exactly
from rlyard.families.hls.search.lists import plain_list, two_way_list
from rlyard.families.hls.solving.methods import DEADLINE_ONLY, METHODS, run_method

pytestmark = pytest.mark.xdist_group("hls")  # so that one worker compiles the kernels


def cost(problem, starts):
    return objective(problem, judge(problem, starts))


@pytest.mark.parametrize(
    ("starts", "limits", "message"),
    [
        ([0, 0, 1], {}, "c starts before a has ended"),
        ([0, 0, 2], {"deadline": 2}, "after the deadline"),
        ([0, 1, 2], {"units": {"mul": 1, "alu": 1}}, "uses 2 units of mul"),
        ([0, -1, 2], {}, "one whole start"),
        ([0, 0], {}, "one whole start"),
    ],
)
def test_the_checker_refuses_each_kind_of_fault(starts, limits, message):
    graph = build_graph("g", {"a": "mul", "b": "DIV", "c": "add"}, [("a", "c")])
    given_starts = dict(zip("abc", starts, strict=False))
    with pytest.raises(InvalidSchedule, match=message):
        check_schedule(
            graph,
            two_classes(),
            [given_starts[k] for k in graph.ids if k in given_starts],
            **limits,
        )


@settings(max_examples=120)
@given(timed(5) | limited(5))
def test_bounds_and_cp_sat_agree_with_exhaustive_search(problem):
    best, design = optimum(problem), problem.design
    turns = np.maximum(design.delay, design.busy)
    one_by_one = turns.cumsum() - turns
    starts, bound = solve_exactly(
        problem, design.earliest if isinstance(problem, Timed) else one_by_one, 5
    )
    assert lower_bound(problem) <= best == cost(problem, starts) == bound


@settings(max_examples=60)
@given(timed(5, any_classes) | limited(5, any_classes))
def test_zero_delays_cost_no_optimum_and_raise_no_bound(problem):
    starts, bound = run_method(problem, "cp_sat", None, None, seed=0)
    assert bound == cost(problem, starts) == optimum(problem)


@settings(max_examples=25)
@given(timed(60, any_classes) | limited(60, any_classes))
def test_every_method_gives_a_valid_schedule_no_better_than_the_bound(problem):
    costs = {}
    for method in METHODS:
        if method != "cp_sat" and (isinstance(problem, Timed) or method not in DEADLINE_ONLY):
            starts, bound = run_method(problem, method, None, None, seed=0)
            costs[method] = cost(problem, starts)
            assert bound <= costs[method]
            assert not problem.design.delay.any() or costs[method] == problem.cost(starts)
    assert (
        max(costs["iterated_list"], costs["sampled_list"]) <= costs["two_way_list"] <= costs["list"]
    )


@given(limited(25), st.integers(0, 99))
def test_the_decoders_follow_their_plain_rules(problem, seed):
    design, units, rng = problem.design, problem.units, np.random.default_rng(seed)
    keys, edges = rng.random(len(design)), design.graph.edges.tolist()

    def can_start(i, cycle, starts):
        inputs = [a for a, b in edges if b == i]
        rivals = [start for j, start in starts.items() if design.kind[j] == design.kind[i]]
        return all(a in starts and starts[a] + design.delay[a] <= cycle for a in inputs) and all(
            sum(start <= t < start + design.busy[i] for start in rivals) < units[design.kind[i]]
            for t in range(cycle, cycle + design.busy[i])
        )

    by_cycle, in_turn = {}, {}
    for cycle in range(design.serial_latency):
        for i in keys.argsort():
            if i not in by_cycle and can_start(i, cycle, by_cycle):
                by_cycle[i] = cycle
    while len(in_turn) < len(design):
        i = next(i for i in keys.argsort() if i not in in_turn and can_start(i, 199, in_turn))
        in_turn[i] = next(cycle for cycle in range(199) if can_start(i, cycle, in_turn))

    assert dict(enumerate(decoders.list_schedule(design.forward, units, keys))) == by_cycle
    assert dict(enumerate(decoders.serial_schedule(design.forward, units, keys))) == in_turn
    never = np.full(len(design), 1e9)
    assert (
        dict(enumerate(decoders.patient_schedule(design.forward, units, keys, never))) == by_cycle
    )
    judge(
        problem, decoders.patient_schedule(design.forward, units, keys, rng.random(len(design)) / 9)
    )


def test_waiting_beats_list_scheduling_where_it_should():
    labels = {"lone": "mul", "a": "add", "b": "mul", "c": "add", "d": "add", "e": "add"}
    graph = (labels, ["ab", "bc", "cd", "de"])
    found = {
        m: rlyard.schedule(graph, units={"mul": 1, "alu": 1}, method=m)
        for m in ("list", "priority", None)
    }
    assert [(s.latency, s.optimal) for s in found.values()] == [(7, False), (6, True), (6, True)]


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("method", ["list", "priority"])
def test_names_and_the_order_of_lines_do_not_matter(generator, method):
    for seed in range(4):
        design = GENERATORS[generator](np.random.default_rng(seed), 60, "g").design
        labels, edges = list(enumerate(design.graph.labels)), design.graph.edges.tolist()
        library = {name: unit.model_dump() for name, unit in design.library.classes.items()}
        options = {"units": dict.fromkeys(library, 2), "library": library, "method": method}
        first = rlyard.schedule((dict(labels), edges), **options)
        for part in (labels, edges):
            random.Random(seed).shuffle(part)
        renamed = (
            {f"n{i}": label.upper() for i, label in labels},
            [(f"n{a}", f"n{b}") for a, b in edges],
        )
        assert sorted(rlyard.schedule(renamed, **options).start.values()) == sorted(
            first.start.values()
        )


def test_a_factor_is_an_exact_fraction():
    chain = dict.fromkeys(range(45), "add"), [(i, i + 1) for i in range(44)]
    assert rlyard.schedule(chain, latency_factor=1.4).deadline == 63


@pytest.mark.parametrize("shape", ["chain", "loose", "fans"])
def test_ten_thousand_operations_need_no_recursion_and_reach_the_bound(shape):
    labels = {i: "mul" if i % 3 else "add" for i in range(10_000)}
    edges = {
        "chain": [(i, i + 1) for i in range(9999)],
        "loose": [],
        "fans": [(i % 50, i) for i in range(50, 10_000)],
    }
    for goal in ({"latency_factor": 2}, {"units": {"mul": 3, "alu": 1}}, {"deadline": 10**15}):
        result = rlyard.schedule((labels, edges[shape]), **goal)
        assert (result.area if result.deadline else result.latency) <= 1.01 * result.lower_bound


@pytest.fixture(scope="module")
def cases(express):
    table = pd.read_csv(express / "optima.csv").query("ops < 400")
    designs = {
        name: Design(read_dot(express / f"{name}.dot"), two_classes()) for name in set(table.graph)
    }
    return [
        (with_factor(designs[row.graph], Fraction(row.factor)), row) for row in table.itertuples()
    ]


def test_express_reads_as_published_and_no_bound_passes_an_optimum(cases):
    assert len(cases) == 45
    for problem, row in cases:
        design = problem.design
        assert (len(design), len(design.graph.edges), problem.deadline) == (
            row.ops,
            row.edges,
            row.deadline,
        )
        assert (
            lower_bound(problem)
            <= row.best
            <= cost(problem, two_way_list(problem))
            <= cost(problem, plain_list(problem))
        )


@pytest.mark.parametrize(
    ("method", "least", "most"),
    [
        ("asap", 1608, 1608),
        ("force_directed", 515, 535),
        ("list", 460, 465),
        ("iterated_list", 445, 446),
        ("priority", 445, 455),
        ("move", 445, 525),
    ],
)
def test_units_on_express(cases, method, least, most):
    assert least <= sum(cost(p, run_method(p, method, None, None, 0)[0]) for p, _ in cases) <= most


def test_least_latencies_on_express(express):
    table = pd.read_csv(express / "optima_latency.csv").query("ops < 400 and proven")
    for row in table.itertuples():
        units = {
            name: int(count) for name, count in (part.split("=") for part in row.units.split())
        }
        library = None
        if row.model == "per_label":
            library = {name: {"delay": 1 + (name.lower() in ("mul", "div"))} for name in units}
            if "MUL" in units and "DIV" not in units:
                library["MUL"]["labels"] = ["mul", "div"]
        result = rlyard.schedule(express / f"{row.graph}.dot", units=units, library=library)
        assert result.lower_bound <= row.best <= result.latency <= row.list_x100
