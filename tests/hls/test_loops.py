import json
import random
from collections import Counter
from itertools import count, product
from pathlib import Path

import networkx as nx
import pytest
from ortools.sat.python import cp_model

import rlyard
from rlyard.families.hls.problem.checker import InvalidSchedule, check_schedule
from rlyard.families.hls.problem.graph import build_graph
from rlyard.families.hls.problem.library import two_classes
from rlyard.families.hls.search.loops import search

pytestmark = pytest.mark.xdist_group("hls")
ACCUMULATE = Path(__file__).with_name("graphs") / "accumulate.dot"
ONE_EACH = ("--units", "mul=1,alu=1")


class Loop:
    """A random loop, with answers that owe nothing to the package."""

    def __init__(self, seed, size=7):
        rng = random.Random(seed)
        self.library = {
            name: {"delay": rng.randint(1, 4), "area": rng.randint(1, 3)} for name in "pq"
        }
        self.library["p"] |= rng.choice([{}, {}, {"ii": rng.randint(1, 3)}])
        self.library["wire"] = {"delay": 0, "area": 0}
        self.units = {name: rng.choice([1, 1, 2]) for name in "pq"}
        self.labels = rng.choices(list(self.library), [4, 4, 1], k=size)
        self.delays = [self.library[label]["delay"] for label in self.labels]
        self.held = [self.library[n].get("ii", self.library[n]["delay"]) for n in self.labels]
        self.edges = [(rng.randrange(max(0, b - 3), b), b, 0) for b in range(1, size)]
        for a in rng.choices(range(size), k=rng.randint(1, size // 2)):
            self.edges.append((a, rng.randint(max(0, a - 6), a), rng.choice([1, 1, 2])))

    def schedule(self, **options):
        edges = [(a, b, {"distance": distance}) for a, b, distance in self.edges]
        graph = dict(enumerate(self.labels)), edges
        result = rlyard.schedule(graph, library=self.library, loop=True, **options)
        start, ii = result.start, result.ii
        assert all(start[a] + self.delays[a] <= start[b] + d * ii for a, b, d in self.edges)
        unrolled = Counter(
            (label, start[i] + turn * ii + cycle)
            for i, label in enumerate(self.labels)
            for turn in range(result.latency // ii + 6)
            for cycle in range(self.held[i])
        )
        for name, used in result.units.items():
            assert used == max((n for (k, _), n in unrolled.items() if k == name), default=0)
            assert used <= options.get("units", {}).get(name, used)
        return result

    def fits(self, ii, units, deadline=200):
        """A model with a variable for each operation and slot."""
        model, size = cp_model.CpModel(), len(self.labels)
        at = [[model.new_bool_var("") for _ in range(ii)] for _ in range(size)]
        starts = []
        for slots, delay in zip(at, self.delays, strict=True):
            model.add_exactly_one(slots)
            stage = model.new_int_var(0, 3 * size, "")
            starts.append(ii * stage + sum(slot * x for slot, x in enumerate(slots)))
            model.add(starts[-1] + delay <= deadline)
        for a, b, distance in self.edges:
            model.add(starts[a] + self.delays[a] <= starts[b] + distance * ii)
        for name, slot in product(units, range(ii)):
            members = [i for i in range(size) if self.labels[i] == name]
            load = sum(at[i][(slot - cycle) % ii] for i in members for cycle in range(self.held[i]))
            model.add(load <= units[name])
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        return solver.solve(model) == cp_model.OPTIMAL

    def recurrence_bound(self):
        graph = nx.DiGraph()
        for a, b, distance in sorted(self.edges, reverse=True):
            graph.add_edge(a, b, distance=distance)
        cycles = [
            (
                sum(self.delays[i] for i in cycle),
                nx.path_weight(graph, [*cycle, cycle[0]], "distance"),
            )
            for cycle in nx.simple_cycles(graph)
        ]
        return max((-(-delay // distance) for delay, distance in cycles), default=0)


@pytest.fixture
def solve_text(solve, tmp_path):
    def run(body, *options):
        (tmp_path / "g.dot").write_text(f"digraph {{ {body} }}")
        return solve("g.dot", *options)

    return run


def test_an_accumulator(solve, tmp_path):
    result = json.loads(solve(ACCUMULATE, "--loop", *ONE_EACH, "--json")[1])
    found = [
        result[key] for key in ("ii", "resource_bound", "recurrence_bound", "optimal", "notes")
    ]
    assert found == [2, 2, 1, True, []]
    table = solve(ACCUMULATE, "--ii", 3, *ONE_EACH, "--plot", "s.svg")[1]
    assert "interval 3: the resource bound is 2, and the recurrence bound 1" in table
    assert "Provably" not in table and (tmp_path / "s.svg").exists()
    assert json.loads(solve(ACCUMULATE, "--loop", "--json")[1])["units"] == {"mul": 2, "alu": 1}
    code, _, error = solve(ACCUMULATE, *ONE_EACH)
    assert code == 2 and "has a cycle: s -> s" in error and "--loop" in error


@pytest.mark.parametrize("seed", range(24))
def test_the_interval_is_cp_sats_least(seed):
    loop = Loop(seed)
    work = Counter()
    for label, held in zip(loop.labels, loop.held, strict=True):
        work[label] += held
    if seed % 2:  # units that make both bounds tight, which is when the least interval exceeds them
        loop.units = {k: -(-work[k] // max(1, loop.recurrence_bound())) or 1 for k in loop.units}
    result = loop.schedule(units=loop.units)
    bounds = max(-(-work[k] // n) for k, n in loop.units.items()), loop.recurrence_bound()
    best = next(ii for ii in count(max(1, *bounds)) if loop.fits(ii, loop.units))
    assert (result.resource_bound, result.recurrence_bound) == bounds
    assert (result.ii, result.lower_bound, result.optimal) == (best, best, True)
    quick = loop.schedule(units=loop.units, method="iterative_modulo")
    assert quick.lower_bound <= best <= quick.ii and quick.optimal == (quick.ii == max(bounds))
    assert loop.schedule(units=loop.units, ii=best).ii == best


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("factor", [None, 1])
def test_the_area_is_cp_sats_least(seed, factor):
    loop = Loop(seed, 5)
    result = loop.schedule(latency_factor=factor)
    deadline = result.deadline or 200
    assert result.optimal and result.latency <= deadline
    assert result.ii == 1 or not loop.fits(result.ii - 1, {}, deadline)
    p, q = (loop.library[name]["area"] for name in "pq")
    for first in range((result.area - 1) // p + 1):
        cheaper = {"p": first, "q": (result.area - 1 - first * p) // q}
        assert not loop.fits(result.ii, cheaper, deadline)


@pytest.mark.parametrize("seed", range(4))
def test_cp_sat_finds_what_the_heuristic_misses(monkeypatch, seed):
    loop, heuristic = Loop(seed), search.iterative
    expected = loop.schedule(units=loop.units, method="cp_sat")
    monkeypatch.setattr(
        search, "iterative", lambda b, ii, *rest: heuristic(b, ii, *rest) if ii > 30 else None
    )
    found = loop.schedule(units=loop.units)
    assert (found.ii, found.latency, found.optimal) == (expected.ii, expected.latency, True)
    assert loop.schedule(units=loop.units, ii=found.ii).ii == found.ii
    assert loop.schedule(ii=found.ii).area <= found.area


def test_an_interval_above_both_bounds_needs_a_proof():
    # At 4 cycles the cycle fixes a and b one cycle apart, but each holds the unit for two.
    edges = [("a", "b"), ("b", "c"), ("c", "a", {"distance": 1})]
    options = {"library": {"p": {"ii": 2}, "q": {"delay": 2}}, "units": {"p": 1, "q": 1}}
    graph = {"a": "p", "b": "p", "c": "q"}, edges
    found = rlyard.schedule(graph, loop=True, **options)
    assert (found.ii, found.resource_bound, found.recurrence_bound, found.optimal) == (
        5,
        4,
        4,
        True,
    )
    assert not rlyard.schedule(graph, loop=True, method="iterative_modulo", **options).optimal
    with pytest.raises(ValueError, match="no schedule with an ii of 4 exists"):
        rlyard.schedule(graph, ii=4, **options)


def test_a_large_loop_meets_its_bound():
    loop = Loop(0, 1000)
    assert loop.schedule(units=loop.units).optimal


@pytest.mark.parametrize(
    ("body", "bound", "assumed"),
    [
        ("mul -> mul", 2, "mul -> mul"),
        ("mul -> phi -> add -> mul", 4, "mul -> phi"),
        ("const -> phi -> mul -> phi", 3, "mul -> phi"),
        ("mul -> phi [distance=2]; phi -> mul", 2, None),
        ("phi -> mul -> add [distance=0]; add -> phi [distance=4]", 1, None),
        # The second phi only merges two branches.
        ("phi2 -> phi1 -> mul -> phi2; phi1 -> phi2", 4, "phi2 -> phi1"),
        # Both phis carry a value, as in Fibonacci's numbers.
        ("phi1 -> mul -> phi2 -> phi1; phi2 -> mul", 3, "mul -> phi2"),
        # The branch, too, leads back into the phi.
        ("phi -> add -> cmp -> br -> phi; add -> phi", 4, "br -> phi"),
    ],
)
def test_missing_distances(solve_text, body, bound, assumed):
    _, out, error = solve_text(body, "--loop", "--json")
    assert json.loads(out)["recurrence_bound"] == bound
    assert assumed in error if assumed else "assumed" not in error
    assert "const ->" not in error


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ("a -> b -> a", "--loop", "a `distance` of 1 or more"),
        ("a -> a [distance=0]", "--loop", "has a cycle: a -> a"),
        ("a -> a [distance=-1]", "--loop", "a -> a has the distance '-1'"),
        ("a -> a [distance=1.5]", "--loop", "should be a whole number"),
        ("mul -> mul", "--ii 1", "the recurrence bound is 2, from the cycle mul -> mul"),
        ("mul", "--ii 1 --units mul=1", "the resource bound is 2: the class mul"),
        ("mul -> a [distance=1]", "--ii 1 --deadline 1", "the critical path takes 2"),
        ("mul -> div; div -> a [distance=1]", "--ii 1 --deadline 3", "the critical path takes 4"),
        ("mul -> div [distance=1]", "--ii 1 --deadline 2", "an iteration then takes 3 cycles"),
        ("a", "--ii 0", "ii should be a whole number, 1 or more"),
        ("a", "--ii 99999999999999999999", "above the limit"),
        ("a", "--loop --method priority", "method priority cannot schedule a loop"),
        ("a", "--deadline 1 --method modulo", "add --loop"),
    ],
)
def test_a_bad_loop_gets_one_line(solve_text, body, options, message):
    code, out, error = solve_text(body, *options.split())
    assert (code, out, len(error.splitlines())) == (2, "", 1) and message in error


@pytest.mark.parametrize(
    ("ii", "message"), [(2, "of an earlier iteration has ended"), (4, "uses 2 units of mul")]
)
def test_the_checker_sees_the_other_iterations(ii, message):
    graph = build_graph("g", {"a": "mul", "b": "mul"}, ["ab"], [("b", "a", 2)])
    check_schedule(graph, two_classes(), [0, 3], units={"mul": 1}, ii=5)
    with pytest.raises(InvalidSchedule, match=message):
        check_schedule(graph, two_classes(), [0, 3], units={"mul": 1}, ii=ii)
