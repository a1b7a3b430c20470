"""The portfolio's parts through ask and tell."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from bbo.searches import function, runs
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import rosen

from rlyard.contract import InputError
from rlyard.families.bbo.problem.functions import landscape
from rlyard.families.bbo.problem.runs import Trace
from rlyard.families.bbo.search.portfolio.actions import STARTS, Action
from rlyard.families.bbo.search.portfolio.driver import drive
from rlyard.families.bbo.search.portfolio.features import FEATURES, observe
from rlyard.families.bbo.search.portfolio.portfolio import Portfolio
from rlyard.families.bbo.search.portfolio.schedules import Rules, RulesSettings, random_schedule
from rlyard.families.bbo.search.portfolio.search import (
    PortfolioSearch,
    portfolio_solver,
    start_portfolio,
)
from rlyard.families.bbo.solving.methods import shipped_weights
from rlyard.learn.weights import load_weights

AWKWARD = {
    "flat": lambda x, rng: np.zeros(len(x)),
    "always NaN": lambda x, rng: np.full(len(x), np.nan),
    "NaN in half": lambda x, rng: np.where(x[:, 0] > -0.1, np.nan, (x**2).sum(1)),
    "now and then infinite": lambda x, rng: np.where(rng.random(len(x)) < 0.2, np.inf, x.sum(1)),
    "huge": lambda x, rng: 1e299 * np.sin(9 * x).mean(1),
    "large": lambda x, rng: 1e200 * ((x - 0.3) ** 2).sum(1),
    "tiny": lambda x, rng: 1e-310 * ((x - 0.3) ** 2).sum(1),
    "any size": lambda x, rng: rng.normal(size=len(x)) * 10 ** rng.uniform(-300, 300, len(x)),
    "noise": lambda x, rng: rng.random(len(x)),
    "steps": lambda x, rng: np.floor(3 * x).sum(1),
    "a corner": lambda x, rng: -np.exp(40 * x).sum(1),
}


@pytest.fixture(scope="module")
def shipped():
    return load_weights(shipped_weights("portfolio"), "bbo")[0]


def at_random(portfolio):
    features = observe(portfolio)
    assert features.shape == (FEATURES,) and np.isfinite(features).all()
    return Action(portfolio.rng.choice(np.flatnonzero(portfolio.allowed())))


def only(action):
    """The action, and whatever goes on with its run."""

    def choose(portfolio):
        allowed = portfolio.allowed()
        return next(a for a in (Action.CMA_ON, action, Action.SWEEP) if allowed[a])

    return choose


def spend(search, costs_of):
    """All the points that it asks for, and their costs."""
    points, costs = [], []
    while search.left:
        points.append(search.ask())
        assert len(points[-1])
        costs.append(costs_of(points[-1]))
        search.tell(costs[-1])
    return np.concatenate(points), np.concatenate(costs)


def searching(dimension, budget, controller, seed=0, **options):
    portfolio = Portfolio(dimension, budget, np.random.default_rng(seed), **options)
    return PortfolioSearch(portfolio, controller)


def rules():
    return Rules(RulesSettings())


def ellipsoid(dimension, condition):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(dimension, dimension)))[0]
    return lambda x: ((x - 0.3) @ rotation) ** 2 @ np.geomspace(1, condition, dimension)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    name=st.sampled_from(list(AWKWARD)),
    dimension=st.sampled_from([1, 2, 3, 7, 25]),
    budget=st.sampled_from([1, 2, 4, 5, 9, 60, 700, 2000]),
    integers=st.sampled_from([0, 0, 0.5, 1]),
    start_cost=st.sampled_from([None, None, 0.0, np.nan]),
    is_scheduled=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_choices_spend_the_budget_exactly_and_inside_the_box(
    name, dimension, budget, integers, start_cost, is_scheduled, seed
):
    rng = np.random.default_rng(seed)
    resolution = (rng.random(dimension) < integers) * rng.choice([1e-4, 0.1, 1], dimension)
    start = None if start_cost is None else (np.ones(dimension), start_cost)
    controller = random_schedule(rng) if is_scheduled else at_random
    search = searching(dimension, budget, controller, seed, start=start, resolution=resolution)
    points, _ = spend(search, lambda x: AWKWARD[name](x, rng))
    assert points.shape == (budget, dimension)
    assert (np.abs(points) <= 1).all()


@pytest.mark.parametrize(
    ("action", "condition", "budget"),
    [
        (Action.MODEL, 1e6, 120),
        (Action.BFGS, 1e6, 400),
        (Action.CMA_1, 1e6, 2200),
        (Action.SHADE, 1e2, 6000),
        (Action.SWEEP, 1, 250),
    ],
)
def test_each_part_alone_solves_a_rotated_ellipsoid_at_its_known_pace(action, condition, budget):
    """In most runs: about one of CMA-ES's in four takes much longer than the rest."""
    searches = [searching(5, budget, only(action), seed) for seed in range(21)]
    assert np.median([spend(one, ellipsoid(5, condition))[1].min() for one in searches]) < 1e-8


@pytest.mark.parametrize("action", [a for a in STARTS if a != Action.CMA_HANDED])
def test_each_start_finds_a_least_value_on_the_bounds(action):
    _, costs = spend(searching(3, 3000, only(action)), lambda x: ((x - [2, -3, 0.5]) ** 2).sum(1))
    assert costs.min() == pytest.approx(5, abs=1e-2)


@pytest.mark.parametrize("dimension", [1, 2, 30, pytest.param(300, marks=pytest.mark.slow)])
def test_the_shipped_agent_solves_a_bowl_of_which_a_part_fails(shipped, dimension):
    def costs_of(x):
        return np.where(x[:, 0] > -0.1, np.nan, ((x + 0.4) ** 2).sum(1))

    search = start_portfolio(dimension, 100 * dimension, np.random.default_rng(0), shipped)
    assert np.nanmin(spend(search, costs_of)[1]) < 1e-8


def test_scaling_the_costs_changes_no_point(shipped):
    def asked(factor):
        search = start_portfolio(3, 600, np.random.default_rng(0), shipped)
        return spend(search, lambda x: factor * (1 + np.cos(9 * x + 1).sum(1) ** 2 + x[:, 0]))[0]

    np.testing.assert_array_equal(asked(1), asked(2.0**40))


def test_a_pickled_search_goes_on_alike(shipped):
    search = start_portfolio(4, 900, np.random.default_rng(0), shipped)
    while search.left > 800:
        search.tell(rosen(2 * search.ask().T))
    copy = pickle.loads(pickle.dumps(search))
    first, second = (spend(one, lambda x: rosen(2 * x.T))[0] for one in (search, copy))
    np.testing.assert_array_equal(first, second)


def test_misuse_is_refused(shipped):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="9 costs were told for 4 points"):
        start_portfolio(2, 50, rng, None).tell(np.zeros(9))
    with pytest.raises(ValueError, match="1 to 500 variables, not 501"):
        start_portfolio(501, 50, rng, None)
    with pytest.raises(InputError, match=r"actor\.2 differs"):
        start_portfolio(2, 50, rng, shipped | {"actor.2.weight": np.zeros((3, 3))})


@pytest.mark.parametrize(("suite", "number"), [("bbob", 15), ("cec", 8)])
def test_a_training_episode_is_the_run_that_the_checker_scores(suite, number):
    [scored] = runs(portfolio_solver(rules), function(number, 4, 1500, suite), 1)
    trained = drive(landscape(suite, number, 1, 4), 1500, rules(), np.random.default_rng(0))
    np.testing.assert_array_equal(trained, scored)


def test_a_solver_comes_with_all_its_kernels_loaded():
    """So that no run is charged for that. Other tests load them too, hence the new process."""
    code = """
from rlyard.families.bbo.search.portfolio import parts, search
search.portfolio_solver(None)
for name in ("bfgs", "cma", "shade", "sweep", "trust"):
    assert getattr(parts, name).advance.signatures, name
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_area_is_the_mean_share_of_targets_over_log_evaluations():
    run = Trace(np.array([1, 100, 1000]), np.array([500, 0.9, 1e-9]))
    assert run.area(10, 10_000) == pytest.approx((0 + 11 / 51 + 1) / 3)
