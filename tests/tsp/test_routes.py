"""The search for routes, against brute force, the exact solvers and planted answers."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tsp.truth import awkward_instances, random_instance

from rlyard.families.tsp.problem.checker import edge_lengths, tour_length
from rlyard.families.tsp.problem.instance import Instance
from rlyard.families.tsp.search import crossover, exact, forbidden, kernels, routes
from rlyard.families.tsp.search.effort import Effort
from rlyard.families.tsp.search.iterated import breed, compile_search, local_search, new_population
from rlyard.families.tsp.search.routes import find_route
from rlyard.families.tsp.search.space import build_space, distance_matrix

SHAPES = [
    {},
    {"start": 2},
    {"start": 2, "end": 2},
    {"is_open": True},
    {"start": 2, "is_open": True},
    {"end": 1},
    {"start": 2, "end": 1},
]


def is_open(shape):
    return shape.get("is_open") or shape.get("end", shape.get("start")) != shape.get("start")


def fits(order, shape):
    ends_well = not is_open(shape) or order[-1] == shape.get("end", order[-1])
    return ends_well and order[0] == shape.get("start", order[0] if is_open(shape) else 0)


def cost(costs, order, shape):
    assert sorted(order) == list(range(len(costs))) and fits(order, shape)
    stops = list(order) if is_open(shape) else [*order, order[0]]
    return sum(costs[a, b] for a, b in itertools.pairwise(stops))


def random_costs(size, seed, *, two_way=False, forbidden_share=0.0):
    generator = np.random.default_rng(seed)
    costs = generator.integers(0, 100, (size, size)).astype(float)
    costs[generator.random((size, size)) < forbidden_share] = np.inf
    return np.triu(costs) + np.triu(costs, 1).T if two_way else costs


@pytest.mark.parametrize("shape", SHAPES)
def test_a_few_stops_match_brute_force(shape):
    orders = [order for order in itertools.permutations(range(6)) if fits(order, shape)]
    outcomes = set()
    for seed, share in enumerate([0, 0.3, 0.4, 0.5, 0.6, 0.8]):
        costs = random_costs(6, seed, forbidden_share=share)
        best, route = min(cost(costs, order, shape) for order in orders), find_route(costs, **shape)
        assert cost(costs, route.order, shape) == best
        assert route.is_proven and route.is_feasible == (best < np.inf)
        outcomes.add(route.is_feasible)
    assert outcomes == {True, False}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", ["points", "two-way", "one-way", "two-way gaps", "one-way gaps"])
def test_the_search_matches_dynamic_programming(shape, kind, monkeypatch):
    for seed in range(3):
        if kind == "points":
            costs = distance_matrix(given := random_instance(12, seed))
        else:
            options = {"two_way": "two" in kind, "forbidden_share": 0.6 * ("gaps" in kind)}
            given = costs = random_costs(12, seed, **options)
        best = find_route(given, **shape)
        with monkeypatch.context() as patch:
            patch.setattr(routes, "MOST_EXACT_STOPS", 0)
            found = find_route(given, **shape)
        assert cost(costs, found.order, shape) == pytest.approx(cost(costs, best.order, shape))
        assert found.is_feasible == best.is_feasible != found.is_proven


@settings(max_examples=30)
@given(awkward_instances().filter(lambda i: len(i) > 2), st.sampled_from(SHAPES), st.booleans())
def test_routes_keep_their_ends_and_repeat(instance, shape, has_initial):
    if not instance.has_coordinates and has_initial:
        instance = Instance("one-way", "EXPLICIT", np.triu(instance.data))
    initial = np.arange(len(instance))[::-1] if has_initial else None
    first, again = (find_route(instance, initial=initial, **shape).order for _ in range(2))
    assert sorted(first) == list(range(len(instance))) and fits(first, shape)
    assert np.array_equal(first, again)


@pytest.mark.parametrize("shape", [{"is_open": True}, {"end": 1}, {"start": 2, "end": 1}])
def test_a_long_open_route_follows_a_spiral(shape, monkeypatch):
    monkeypatch.setattr("rlyard.families.tsp.search.routes.MOST_KICKS", 100)
    turns = np.sqrt(np.linspace(1, 25, 2100))
    along = np.array([2, 0, *np.random.default_rng(0).permutation(np.arange(3, 2100)), 1])
    points = np.empty((2100, 2))
    points[along] = (turns * [np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)]).T
    instance = Instance("spiral", "euclidean", points)
    order = find_route(instance, **shape).order
    assert fits(order, shape) and sorted(order) == list(range(2100))
    found, best = (edge_lengths(instance, o[:-1], o[1:]).sum() for o in (order, along))
    assert found == pytest.approx(best)


def test_one_way_costs_reach_a_planted_optimum():
    generator = np.random.default_rng(0)
    costs, planted = (
        generator.integers(1, 100, (150, 150)).astype(float),
        generator.permutation(150),
    )
    costs[planted, np.roll(planted, -1)] = 0
    costs += generator.integers(0, 1000, 150) + generator.integers(0, 1000, (150, 1))
    assert np.array_equal(find_route(costs, start=planted[0]).order, planted)


def test_a_bridge_proves_that_no_tour_exists_unless_the_proof_is_skipped(monkeypatch):
    costs = np.ones((20, 20))
    costs[:10, 10:] = costs[10:, :10] = np.inf
    costs[3, 14] = costs[14, 3] = 1
    closed, opened = find_route(costs), find_route(costs, is_open=True)
    assert (closed.is_feasible, closed.is_proven, opened.is_feasible) == (False, True, True)
    monkeypatch.setattr(forbidden, "MOST_PROOF_LEGS", 0)
    closed = find_route(costs)
    assert (closed.is_feasible, closed.is_proven) == (False, False)
    costs[14, 3] = np.inf  # with no way back, it takes no solver
    assert find_route(costs).is_proven


def test_cp_sat_proves_that_two_stops_cannot_link_three_districts():
    district = np.array([0] * 6 + [1] * 6 + [2] * 6 + [-1] * 2)
    is_allowed = (district == district[:, None]) | (np.minimum(district, district[:, None]) < 0)
    route = find_route(np.where(is_allowed, 1, np.inf))
    assert not route.is_feasible and route.is_proven


def test_cp_sat_finds_a_tour_of_allowed_legs():
    costs, planted = (
        random_costs(40, 0, forbidden_share=0.95),
        np.random.default_rng(0).permutation(40),
    )
    costs[planted, np.roll(planted, -1)] = 1
    tour, is_impossible = forbidden.any_allowed_tour(costs, np.inf)
    assert cost(costs, tour, {}) < np.inf and not is_impossible


@pytest.mark.parametrize("loop", [(kernels, "kick"), (crossover, "cross")])
@pytest.mark.parametrize("two_way", [True, False])
def test_ctrl_c_gives_the_best_route_so_far(loop, two_way, monkeypatch):
    compile_search()
    monkeypatch.setattr("rlyard.families.tsp.search.routes.compile_search", lambda: None)
    costs, shape = random_costs(60, 0, two_way=two_way), {"start": 2, "end": 1}
    finished = find_route(costs, **shape)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(*loop, interrupt)
    stopped = find_route(costs, **shape)
    assert stopped.was_interrupted and not finished.was_interrupted
    assert cost(costs, stopped.order, shape) < 1.5 * cost(costs, finished.order, shape)


@settings(max_examples=30)
@given(awkward_instances().filter(lambda i: len(i) > 3 and i.rule.isupper()))
def test_children_are_tours_of_the_length_that_they_claim(instance):
    generator, space = np.random.default_rng(0), build_space(instance)
    population = new_population(space, [generator.permutation(len(instance)) for _ in range(5)])
    before = population.lengths.copy()
    breed(space, population, Effort(500), generator)
    assert [tour_length(instance, order) for order in population.orders] == list(population.lengths)
    assert all(population.lengths <= before)


def test_breeding_alone_reaches_the_proven_optimum():
    instance, generator = random_instance(40), np.random.default_rng(0)
    space = build_space(instance)
    population = new_population(space, [generator.permutation(40) for _ in range(40)])
    breed(space, population, Effort(10**6), generator)
    tour, is_proven = exact.solve_exactly(instance, 10)
    found = tour_length(instance, population.orders[population.lengths.argmin()])
    assert is_proven and found == pytest.approx(tour_length(instance, tour))


def test_a_start_survives_the_renumbering_of_a_large_instance():
    instance = random_instance(2100)
    start = local_search(instance, kicks=300, seed=0)
    again = local_search(instance, kicks=0, seed=0, start=start)
    assert 0.99 < tour_length(instance, again) / tour_length(instance, start) <= 1
