"""minimize's starting point, kinds of variables, constraints and ends."""

import itertools
import pickle
import types

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import (
    Bounds,
    LinearConstraint,
    NonlinearConstraint,
    differential_evolution,
    rosen,
)

import rlyard
from rlyard.families.bbo.solving import options as options_module
from rlyard.families.bbo.solving import run
from rlyard.families.bbo.solving.methods import METHODS, shipped_weights
from rlyard.learn.weights import load_weights, save_weights

pytestmark = pytest.mark.filterwarnings("error")
SQUARE = [(-5, 5)] * 2
DISC = NonlinearConstraint(lambda x: x @ x, -np.inf, 1)
TIMES = np.linspace(0, 10, 60)


def watched(fun, bounds, **options):
    """The result, and the points that `fun` saw."""
    points = []
    result = rlyard.minimize(lambda x: points.append(x.copy()) or fun(x), bounds, **options)
    assert result.nfev == len(points)
    return result, np.array(points)


@pytest.mark.parametrize("method", METHODS)
def test_x0_is_evaluated_first_and_exactly(method):
    x0 = [0.1234567, 3e-4]
    options = {"budget": 30, "method": method, "x0": x0, "log_scale": [False, True]}
    result, points = watched(lambda x: float(x.tolist() != x0), [(-5, 5), (1e-9, 7)], **options)
    assert points[0].tolist() == result.x.tolist() == x0 and len(points) == 30


def test_the_search_goes_on_from_x0():
    def well(x):
        return min(1, 1e2 * np.sum((x - 3) ** 2))

    assert rlyard.minimize(well, [(-5, 5)] * 3, budget=600, x0=[3.03, 2.96, 3.02]).fun < 1e-8
    assert rlyard.minimize(well, [(-5, 5)] * 3, budget=600).fun > 0.1


variables = st.tuples(st.integers(1, 9), st.sampled_from([0, 1, 6, 1e6]), *[st.booleans()] * 2)


@settings(max_examples=25)
@given(
    st.lists(variables, min_size=1, max_size=4),
    st.integers(1, 250),
    st.sampled_from(["portfolio", "portfolio", "cma_es", "de"]),
    st.booleans(),
)
def test_the_kinds_combine_and_ask_and_tell_agrees(kinds, budget, method, is_constrained):
    lower, width, integer, logarithmic = np.array(kinds, float).T
    bounds, most = np.column_stack([lower, lower + width]), lower.sum() + width.sum() / 2
    options = {"budget": budget, "method": method, "x0": lower}
    options |= {"integrality": integer, "log_scale": logarithmic}
    if is_constrained:
        options |= {"constraints": LinearConstraint(np.ones(len(kinds)), ub=most), "budget": 40}

    def cost(x):
        return np.cos(x).sum()

    result, points = watched(cost, bounds, **options)
    assert len(points) <= options["budget"] and result.fun == min(map(cost, points))
    assert (lower <= points).all() and (points <= lower + width).all()
    assert not (points[:, integer == 1] % 1).any()
    assert not is_constrained or (points.sum(1) <= most * (1 + 1e-15)).all()
    minimizer, asked = rlyard.Minimizer(bounds, **options), []
    while not minimizer.done:
        asked.extend(batch := minimizer.ask())
        if len(asked) - len(batch) <= len(points) * 0.45 < len(asked):
            minimizer = pickle.loads(pickle.dumps(minimizer))
        minimizer.tell(map(cost, batch))
    assert np.array_equal(asked, points)


def test_each_decade_and_each_integer_gets_its_share():
    options = {"log_scale": [True, False], "integrality": [False, True], "method": "random_search"}
    _, points = watched(sum, [(1e-6, 1e-2), (-0.3, 3.9)], budget=2000, **options)
    for values in (np.floor(np.log10(points[:, 0])), points[:, 1]):
        assert np.unique(values, return_counts=True)[1] == pytest.approx([500] * 4, rel=0.15)


def pulse(x):
    """A step of its integer pays only once the others have adjusted."""
    scaled = TIMES / x[1]
    return x[0] * scaled ** x[2] * np.exp(-scaled) + x[3] * np.exp(-x[4] * TIMES)


def test_a_fit_of_mixed_kinds_is_solved_in_most_seeds():
    truth = np.array([3, 0.8, 4, 5, 0.9])
    bounds, data = [(1e-3, 1e3), (1e-2, 1e2), (1, 10), (0, 10), (1e-3, 1e2)], pulse(truth)
    options = {"log_scale": [1, 1, 0, 0, 1], "integrality": [0, 0, 1, 0, 0], "target": 1e-8}
    results = [
        rlyard.minimize(
            lambda x: np.sum((pulse(x) - data) ** 2), bounds, budget=2000, seed=seed, **options
        )
        for seed in range(12)
    ]
    assert sum(np.allclose(result.x, truth, rtol=1e-3) for result in results) >= 8


def test_a_knapsack_is_packed_with_no_point_evaluated_twice():
    values, weights = np.array([[10, 13, 7, 8, 15, 4, 9, 11], [5, 7, 4, 4, 9, 2, 6, 6]])
    best = max(values @ x for x in itertools.product((0, 1), repeat=8) if weights @ x <= 20)
    options = {"integrality": True, "constraints": LinearConstraint(weights, ub=20)}
    result, points = watched(lambda x: -values @ x, [(0, 1)] * 8, budget=60, **options)
    assert result.fun == -best and len(np.unique(points, axis=0)) == len(points)


def test_a_small_grid_ends_early():
    result, points = watched(rosen, [(0, 2)] * 2, budget=1e30, integrality=True)
    assert len(points) == 9 and result.fun == 0
    assert result.success and "no new point" in result.message


@pytest.mark.parametrize(
    "options", [{}, {"method": "cma_es"}, {"constraints": LinearConstraint([1, 0, 1], ub=20)}]
)
def test_a_budget_that_covers_the_grid_leaves_no_point_out(options):
    def needle(x):
        return -1.0 if (x[0], x[2]) == (11, 9) else x.sum()

    kinds = {"integrality": True, "log_scale": [False, False, True]}
    result, points = watched(needle, [(0, 14), (3, 3), (1, 15)], budget=225, **kinds, **options)
    feasible = sum(a + b <= 20 for a in range(15) for b in range(1, 16))
    assert len(np.unique(points, axis=0)) == (feasible if "constraints" in options else 225)
    assert (result.fun, result.nfev) == (-1, len(points))


def test_ask_says_why_a_search_ended_early():
    minimizer = rlyard.Minimizer([(0, 1)], budget=20, constraints=LinearConstraint([1], lb=5))
    with pytest.raises(ValueError, match="no new point"):
        minimizer.ask()


@pytest.mark.parametrize("callback", [lambda: None, lambda x, convergence, step: None])
def test_a_callback_that_cannot_be_called_costs_no_evaluation(callback):
    with pytest.raises(ValueError, match="callback cannot be called"):
        rlyard.minimize(lambda x: 1 / 0, [(0, 1)], budget=9, callback=callback)


@pytest.mark.parametrize(
    ("fun", "constraints", "optimum"),
    [
        (sum, DISC, [-(0.5**0.5)] * 2),
        (
            sum,
            [Bounds([1, -9], 9), {"type": "ineq", "fun": lambda x, a: x[1] - a, "args": [2]}],
            [1, 2],
        ),
        (lambda x: x @ x, LinearConstraint([1, 2], 5, 5), [1, 2]),
        (lambda x: x @ x, {"type": "eq", "fun": lambda x: x[1] - x[0] ** 2 - 1}, [0, 1]),
    ],
)
def test_a_constrained_optimum_is_found(fun, constraints, optimum):
    result = rlyard.minimize(fun, SQUARE, budget=300, constraints=constraints)
    assert result.success and result.maxcv < 1e-9
    assert result.x == pytest.approx(optimum, abs=1e-3)


def test_hock_and_schittkowskis_problem_71():
    limits = [
        NonlinearConstraint(np.prod, 25, np.inf),
        NonlinearConstraint(lambda x: x @ x, 40, 40),
    ]
    result, points = watched(
        lambda x: x[0] * x[3] * x[:3].sum() + x[2], [(1, 5)] * 4, budget=600, constraints=limits
    )
    assert result.fun == pytest.approx(17.0140173, rel=1e-4) and (points.prod(1) >= 25).all()


def test_vectorized_constraints_get_columns():
    disc = NonlinearConstraint(lambda x: (x * x).sum(0), -np.inf, 1)
    options = {"budget": 60, "constraints": disc}
    columns = rlyard.minimize(rosen, SQUARE, vectorized=True, **options)
    assert columns.fun == rlyard.minimize(rosen, SQUARE, **options).fun


def test_with_no_feasible_point_the_result_says_so():
    result, _ = watched(sum, [(2, 5)] * 2, budget=40, constraints=DISC, x0=[3, 3])
    assert (result.success, result.status, result.nfev) == (False, 3, 0)
    assert "No feasible point" in result.message
    assert result.maxcv == result.x @ result.x - 1 == pytest.approx(7, rel=0.2)
    minimizer = rlyard.Minimizer([(2, 5)] * 2, budget=40, constraints=DISC)
    assert minimizer.done and minimizer.result.status == 3


def test_only_reaching_the_target_is_success():
    result, points = watched(rosen, SQUARE, budget=2000, target=1e-3)
    assert result.success and result.fun == rosen(points[-1]) <= 1e-3 < rosen(points[:-1].T).min()
    missed = rlyard.minimize(rosen, SQUARE, budget=50, target=-1)
    assert (missed.success, missed.nfev) == (False, 50) and "not reached" in missed.message


@pytest.mark.parametrize(("seconds", "evaluations"), [(0.1, 1), (6.5, 7)])
def test_no_evaluation_starts_after_max_seconds(monkeypatch, seconds, evaluations):
    calls = []
    for module in (run, options_module):
        monkeypatch.setattr(module, "time", types.SimpleNamespace(monotonic=lambda: len(calls)))
    result = rlyard.minimize(lambda x: calls.append(x) or 1, SQUARE, budget=99, max_seconds=seconds)
    assert result.nfev == len(calls) == evaluations and "time limit" in result.message


def test_progress_goes_to_stderr(capsys):
    result = rlyard.minimize(rosen, SQUARE, budget=40, progress=True)
    out, err = capsys.readouterr()
    assert not out and "40/40" in err and f"best={result.fun:.6g}" in err


@pytest.mark.parametrize("args", [[1, 2], np.array([1, 2]), (1, 2)])
def test_a_sequence_in_args_is_unpacked_as_scipy_does(args):
    def two(x, a, b):
        return (x[0] - a) ** 2 + (x[1] - b) ** 2

    theirs = differential_evolution(two, SQUARE, args=args, maxiter=1, rng=0)
    assert rlyard.minimize(two, SQUARE, budget=80, args=args).x == pytest.approx(theirs.x, abs=1e-5)


@pytest.mark.parametrize("args", [[7, 8, 9], np.ones(3), "abc", dict.fromkeys("abc")])
def test_args_that_fun_can_only_take_whole_stay_whole(args):
    assert rlyard.minimize(lambda x, a, b=0: len(a) + b, SQUARE, budget=1, args=args).fun == 3


@pytest.mark.parametrize(
    ("fun", "args"),
    [
        (lambda x, a, b=0: 0, [1, 5]),
        (lambda x, a, b=0: 0, np.array([1, 5])),
        (lambda x, a, b=0: 0, iter([1, 5])),
        (lambda x, a: 0, [1]),
        (lambda x, a=1: 0, []),
        (lambda x, *a: 0, [1, 5]),
    ],
)
def test_args_that_fit_both_whole_and_unpacked_are_refused(fun, args):
    with pytest.raises(ValueError, match="whole or unpacked"):
        rlyard.minimize(fun, SQUARE, budget=1, args=args)


def test_args_of_none_are_empty_as_in_scipy():
    assert rlyard.minimize(lambda x, a=4: a, SQUARE, budget=1, args=None).fun == 4


@pytest.mark.parametrize(
    "callback",
    [
        lambda intermediate_result: 1,
        lambda intermediate_result: 0,
        lambda intermediate_result: intermediate_result.convergence >= 0,
        lambda x, convergence: np.array([True]),
        lambda x, convergence: None,
        lambda x, share=None: share >= 0,
        lambda x, share=-1: share >= 0,
        lambda *both: both[1] >= 0,
    ],
)
def test_a_callback_stops_the_search_when_it_stops_scipys(callback):
    theirs = differential_evolution(rosen, SQUARE, callback=callback, maxiter=2, polish=False)
    ours = rlyard.minimize(rosen, SQUARE, budget=30, method="de", callback=callback)
    assert (ours.nit == 1) == ("callback" in ours.message) == (theirs.nit == 1)


def test_a_callback_keeps_a_default_that_is_no_number():
    seen = []
    result = rlyard.minimize(rosen, SQUARE, budget=9, callback=lambda x, to=seen: to.append(x))
    assert len(seen) == result.nit


def test_a_portfolios_weights_file_is_used_and_checked(tmp_path):
    weights, description = load_weights(shipped_weights("portfolio"), "bbo")
    save_weights(path := tmp_path / "w", weights | {"temperature": np.array(99.0)}, description)
    result, points = watched(rosen, SQUARE, budget=300, weights=path)
    assert result.method == "portfolio" and (points != watched(rosen, SQUARE, budget=300)[1]).any()
    save_weights(path, {"temperature": np.array(1.0)}, description)
    with pytest.raises(ValueError, match="w: these weights are not a portfolio's"):
        rlyard.minimize(rosen, SQUARE, budget=9, weights=path)


def test_tell_takes_any_ordered_iterable():
    minimizer = rlyard.Minimizer(SQUARE, budget=4, method="de")
    points = minimizer.ask()
    with pytest.raises(ValueError, match="in order"):
        minimizer.tell({4, 3, 1, 2})
    minimizer.tell(cost for cost in (4, 3, 1, 2))
    assert (minimizer.result.x == points[2]).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x0": [0]}, "each of the 2 variables"),
        ({"x0": [0, 6]}, r"x0\[1\] is 6.0, outside"),
        ({"x0": [0, np.nan]}, r"x0\[1\] is nan"),
        ({"integrality": [True] * 3}, "integrality should be"),
        ({"integrality": True, "bounds": [(0.2, 0.8)]}, "needs an integer between"),
        ({"log_scale": [False, True]}, r"bounds\[1\].*above 0"),
        ({"log_scale": [0, 2]}, "not positions"),
        ({"constraints": sum}, r"constraints\[0\] should be"),
        ({"constraints": [DISC, LinearConstraint([1, 2, 3])]}, r"constraints\[1\]: A should"),
        ({"constraints": NonlinearConstraint(sum, [0, 0], 1)}, "gives 1 values"),
        ({"constraints": NonlinearConstraint(sum, 1, 0)}, "lb should be at most ub"),
        ({"constraints": NonlinearConstraint(lambda x: None, 0, 1)}, "returned None"),
        ({"constraints": {"type": "less", "fun": sum}}, "'eq' or 'ineq'"),
        *[({"target": bad}, "target should be") for bad in (np.nan, "0")],
        *[({"max_seconds": bad}, "max_seconds should be") for bad in (0, np.nan, "1")],
        *[({"workers": bad}, "workers should be") for bad in (0, -2, 1.5, True)],
        ({"on_error": "ignore"}, "'raise' or 'skip'"),
        ({"progress": "yes"}, "True or False"),
        ({"checkpoint": 1}, "a file's name"),
        ({"checkpoint": "no/such/folder"}, "does not exist"),
        ({"args": (1, 2), "on_error": "skip"}, "cannot be called"),
    ],
)
def test_bad_arguments_fail_before_the_first_evaluation(changes, message):
    with pytest.raises(ValueError, match=message):
        rlyard.minimize(
            lambda x: pytest.fail("called"), **{"bounds": SQUARE, "budget": 9} | changes
        )
