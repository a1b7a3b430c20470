"""Constructions, local search and references, against slow and plain versions."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from studies import CHECKOUT
from tsp.truth import awkward_instances, held_karp, optimum, plain_length, random_instance

from rlyard.families.tsp.baselines.farthest_insertion import farthest_insertion
from rlyard.families.tsp.generate import generate
from rlyard.families.tsp.problem.cases import instance_hash, load_cases
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.instance import Instance
from rlyard.families.tsp.search import exact, kernels
from rlyard.families.tsp.search.iterated import fresh_state, local_search
from rlyard.families.tsp.search.space import build_space, distance_matrix, nearest_neighbour_tour
from rlyard.study.params.blocks import family_params, read_params
from rlyard.study.work.jobs import StageJob


@pytest.mark.parametrize("tour", [[0, 1, 1], [0, 1], [0, 1, 3], [0, 1, 2, 0]])
def test_the_checker_refuses_what_is_not_a_tour(tour):
    with pytest.raises(ValueError, match="exactly once"):
        tour_length(random_instance(3), np.array(tour))


@pytest.mark.parametrize("size", [4, 30, 200])
def test_nearest_neighbour_follows_its_definition(size):
    instance, expected = random_instance(size), [0]
    while left := set(range(size)) - set(expected):
        here = instance.data[expected[-1]]
        expected.append(min(left, key=lambda city: math.dist(here, instance.data[city])))
    assert nearest_neighbour_tour(instance).tolist() == expected


def test_farthest_insertion_follows_its_definition():
    instance = random_instance(30)
    points = instance.data.tolist()
    tour = [max(range(30), key=lambda a: max(math.dist(points[a], other) for other in points))]
    while left := set(range(30)) - set(tour):
        city = max(left, key=lambda a: min(math.dist(points[a], points[b]) for b in tour))
        options = [[*tour[:at], city, *tour[at:]] for at in range(len(tour))]
        tour = min(options, key=lambda option: plain_length(points, option))
    found = tour_length(instance, farthest_insertion(instance))
    assert found == pytest.approx(plain_length(points, tour))


@given(awkward_instances(), st.sampled_from([1, 3, 10]))
def test_local_search_never_lengthens_a_tour_and_repeats(instance, depth):
    start = np.random.default_rng(0).permutation(len(instance))
    descended, kicked, again = (
        local_search(instance, start=start, kicks=kicks, seed=1, depth=depth)
        for kicks in (0, 60, 60)
    )
    for longer, shorter in pairwise(tour_length(instance, t) for t in (start, descended, kicked)):
        assert shorter <= longer + 1e-6
    assert np.array_equal(kicked, again)
    assert sorted(farthest_insertion(instance)) == sorted(nearest_neighbour_tour(instance))


@given(awkward_instances().filter(lambda i: len(i) > 3 and i.rule.isupper()))
def test_the_gains_that_moves_claim_are_real(instance):
    start = np.random.default_rng(0).permutation(len(instance))
    space, state = build_space(instance), fresh_state(start, 10)
    gain = kernels.descend(space, state, 10**6)
    draws = np.random.default_rng(0).integers(2**62, size=50)
    gain += kernels.kick(space, state, draws, np.empty(5, dtype=np.int64))
    assert gain == tour_length(instance, start) - tour_length(instance, state.order)


def test_a_three_opt_step_moves_a_city_that_two_opt_cannot():
    points = np.array([[0, 0], [5, 0], [10, 0], [10, 3], [7, 3], [5, 0.9], [3, 3], [0, 3]])
    instance, start = Instance("dent", "euclidean", points), np.arange(8)
    stuck = plain_length(points, start)
    reversals = [[*start[:a], *start[a:b][::-1], *start[b:]] for a in range(8) for b in range(a, 9)]
    assert min(plain_length(points, tour) for tour in reversals) == pytest.approx(stuck)
    moved = local_search(instance, start=start, kicks=0, seed=0, depth=1)
    assert tour_length(instance, moved) == pytest.approx(optimum(points))
    assert optimum(points) < stuck


@pytest.mark.parametrize("seed", range(8))
def test_cp_sat_proves_the_optimum_even_from_a_poor_start(seed, monkeypatch):
    instance = random_instance(11, seed)
    best = optimum(instance.data)
    assert tour_length(instance, local_search(instance, kicks=100, seed=0)) == pytest.approx(best)
    for start in (exact.local_search, lambda instance, **_: nearest_neighbour_tour(instance)):
        monkeypatch.setattr(exact, "local_search", start)
        tour, proven = exact.solve_exactly(instance, 10)
        assert proven and tour_length(instance, tour) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_on_each_edge_holds(seed):
    costs = distance_matrix(random_instance(7, seed))
    bounds = exact._bounds_by_edge(costs, held_karp(lambda a, b: costs[a, b], 7))
    for edge in zip(*np.triu_indices(7, 1), strict=True):
        forced = costs.copy()
        forced[edge] = forced[edge[::-1]] = costs[edge] - 100
        assert bounds[edge] <= held_karp(lambda a, b, c=forced: c[a, b], 7) + 100 + 1e-9


def test_an_unfinished_proof_is_labelled_so():
    assert not exact.solve_exactly(random_instance(60), 1e-6)[1]


def test_the_default_sets_are_disjoint_and_their_stored_optima_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    params, cases = family_params(read_params(), "tsp"), []
    with monkeypatch.context() as patch:
        patch.delattr(exact, "solve_exactly")  # every optimum has to come from the table
        for split in ("train", "test"):
            generate(params.data(split), StageJob(name=split, out=tmp_path))
            cases += load_cases([tmp_path])
    assert len({instance_hash(case.instance) for case in cases}) == len(cases)
    assert {case.status for case in cases} == {"proven"}

    for case in cases[::12]:
        tour = local_search(case.instance, kicks=10 * len(case.instance), seed=5)
        assert 0 <= case.gap(tour_length(case.instance, tour)) < 0.2
