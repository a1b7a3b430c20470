import math
from functools import partial
from itertools import product

import ioh
import numpy as np
import pytest
from bbo.searches import Job, errors_of, runs
from hypothesis import given, settings
from hypothesis import strategies as st

from rlyard.contract import InputError
from rlyard.families.bbo.generate import generate
from rlyard.families.bbo.problem.box import WORST, tame
from rlyard.families.bbo.problem.catalogue import load_functions
from rlyard.families.bbo.problem.cec import LEVEL
from rlyard.families.bbo.problem.functions import landscape
from rlyard.families.bbo.problem.generated import SHIFT, generated_landscape
from rlyard.families.bbo.problem.runs import Trace
from rlyard.families.bbo.search import shade
from rlyard.families.bbo.search.batched import PopulationSearch
from rlyard.families.bbo.settings import DataSettings


@pytest.mark.parametrize("dimension", [2, 10, 40])
def test_bbob_equals_ioh(dimension):
    rng = np.random.default_rng(dimension)
    for number, instance in product(range(1, 25), (1, 3, 1002, 2050)):
        truth = ioh.get_problem(number, instance, dimension)
        land = landscape("bbob", number, instance, dimension)
        # Points all over the box and on its faces, and at every distance from the optimum.
        points = rng.uniform(-6, 6, (40, dimension))
        points[20:] = truth.optimum.x + points[20:] * 10 ** rng.uniform(-8, -1, (20, 1))
        points = points.clip(-5, 5)
        expected = np.array(truth(points))
        # Where an error cancels a negative optimum, the error sets the scale.
        scale = np.maximum(abs(expected), expected - truth.optimum.y)
        assert land.optimum == truth.optimum.y
        assert (abs(errors_of(land, points) + land.optimum - expected) <= 1e-9 * scale).all(), (
            number
        )


def schwefel(z):
    def wave(v):
        if abs(v) <= 500:
            return v * math.sin(math.sqrt(abs(v)))
        folded = math.copysign(500 - abs(v) % 500, v)
        return folded * math.sin(math.sqrt(abs(folded))) - (abs(v) - 500) ** 2 / (1e4 * len(z))

    return sum(418.9828872724338 - wave(10 * v + 420.9687462275036) for v in z)


def rastrigin(z):
    return sum(v * v - 10 * math.cos(2 * math.pi * v) + 10 for v in 0.0512 * z)


def bi_rastrigin(z):
    t, s = 0.2 * z, 1 - 1 / (2 * math.sqrt(len(z) + 20) - 8.2)
    other = len(z) + s * sum((t + 2.5 + math.sqrt(5.25 / s)) ** 2)
    return min(sum(t**2), other) + 10 * sum(1 - np.cos(2 * math.pi * t))


def valley(a, b):
    return 100 * ((a + 1) ** 2 - b - 1) ** 2 + a**2


def rosenbrock(z):
    return sum(map(valley, 0.02048 * z[:-1], 0.02048 * z[1:]))


def griewank_rosenbrock(z):
    return sum(t**2 / 4000 - math.cos(t) + 1 for t in map(valley, z / 20, np.roll(z / 20, -1)))


def schaffer(z):
    radii = np.hypot(z, np.roll(z, -1))
    return sum(0.5 + (np.sin(radii) ** 2 - 0.5) / (1 + 0.001 * radii**2) ** 2)


def hgbat(z):
    v = z / 20 - 1
    return abs((v @ v) ** 2 - sum(v) ** 2) ** 0.5 + (v @ v / 2 + sum(v)) / len(z) + 0.5


def happy_cat(z):
    v = z / 20 - 1
    return abs(v @ v - len(z)) ** 0.25 + (v @ v / 2 + sum(v)) / len(z) + 0.5


def ellipsoid(z):
    return sum(10 ** (6 * k / (len(z) - 1)) * v * v for k, v in enumerate(z))


def griewank(z):
    return 1 + 36 * z @ z / 4000 - math.prod(math.cos(6 * v / k**0.5) for k, v in enumerate(z, 1))


def ackley(z):
    waves = math.exp(np.cos(2 * math.pi * z).mean())
    return 20 + math.e - 20 * math.exp(-0.2 * math.sqrt(z @ z / len(z))) - waves


MIXES = {  # in ten dimensions
    1: lambda z: z[0] ** 2 + 1e6 * z[1:] @ z[1:],
    2: schwefel,
    3: bi_rastrigin,
    4: griewank_rosenbrock,
    5: lambda z: schwefel(z[:3]) + rastrigin(z[3:6]) + ellipsoid(z[6:]),
    6: lambda z: schaffer(z[:2]) + hgbat(z[2:4]) + rosenbrock(z[4:7]) + schwefel(z[7:]),
    7: lambda z: (
        schaffer(z[:1]) + hgbat(z[1:3]) + rosenbrock(z[3:5]) + schwefel(z[5:7]) + ellipsoid(z[7:])
    ),
}
PARTS = {
    8: [(1, rastrigin), (10, griewank), (1, schwefel)],
    9: [(10, ackley), (1e-6, ellipsoid), (10, griewank), (1, rastrigin)],
    10: [
        *[(10, rastrigin), (1, happy_cat), (10, ackley)],
        *[(1e-6, lambda z: 1e6 * z[0] ** 2 + z[1:] @ z[1:]), (1, rosenbrock)],
    ],
}


def plain_cec(number, x, shifts, rotations, levels):
    if number in MIXES:
        return MIXES[number]((x - shifts[0]) @ rotations[0])
    weights, values = [], []
    for j, (factor, base) in enumerate(PARTS[number]):
        d = math.dist(x, shifts[j])
        weights.append(math.exp(-(d**2) / (2 * len(x) * (10 * j + 10) ** 2)) / d)
        values.append(factor * base((x - shifts[j]) @ rotations[j]) + levels[j])
    return np.average(values, weights=weights)


@pytest.mark.parametrize("number", range(1, 11))
def test_cec_equals_its_scalar_formula(number):
    points = np.random.default_rng(number).uniform(-100, 100, (12, 10))
    for instance in (5, 6):
        land = landscape("cec", number, instance, 10)
        parts = land.vectors, land.matrices.transpose(0, 2, 1), land.table[:, LEVEL]
        expected = [plain_cec(number, x, *parts) for x in points]
        np.testing.assert_allclose(errors_of(land, points), expected, 1e-9)


@settings(deadline=None)
@given(st.integers(1, 10), st.integers(2, 30), st.integers(1, 5000))
def test_cec_has_true_rotations_and_its_least_value_at_a_shift(number, dimension, instance):
    land = landscape("cec", number, instance, dimension)
    shifts, rotations = land.vectors, land.matrices
    assert abs(rotations @ rotations.transpose(0, 2, 1) - np.eye(dimension)).max() < 1e-12
    assert abs(shifts).max() <= 80
    levels = land.table[: len(shifts), LEVEL]
    assert errors_of(land, shifts) == pytest.approx(levels, abs=1e-9) and levels.min() == 0
    assert errors_of(land, np.random.default_rng(0).uniform(-100, 100, (20, dimension))).min() > 0


def test_a_generated_function_is_0_at_its_optimum_and_nowhere_less():
    rng = np.random.default_rng(0)
    for _ in range(200):
        land = generated_landscape(rng, dimension := int(rng.integers(2, 12)))
        points = np.vstack([land.vectors[SHIFT], rng.uniform(-5, 5, (30, dimension))])
        errors = errors_of(land, points)
        assert errors[0] < 1e-9 and errors.min() >= 0 and np.isfinite(errors).all()


def generated(folder, split, **data):
    (folder / split).mkdir()
    generate(DataSettings(**data), Job(folder / split, name=split))
    return load_functions(folder / split)


@pytest.mark.parametrize(("held_out", "trained"), [("easy", 16), ("difficult", 8), ("none", 24)])
def test_splits_are_apart_by_instance_and_by_function(tmp_path, held_out, trained):
    shared = {"held_out": held_out, "dimensions": [10, 20], "bbob_instances": 1000}
    train = generated(tmp_path, "train", validation=1000, **shared)
    test = generated(tmp_path, "test", **shared)
    assert (len(train), len(test)) == (2 * trained, 48)
    assert not {f.number for f in train} & {f.number for f in test if f.held_out}
    assert len({*train[0].instances, *train[0].validation_instances, *test[0].instances}) == 3000
    assert {f.task for f in train} == {"bbob"} and {f.task for f in test} == {"bbob", "bbob_20d"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "no such Python file"),
        ("def g(x): return 0", "defines no function named f"),
        ("\ndef f(x) return 0", "line 2"),
        ("def f(x): return x", "f: the function returned an array of shape"),
        ("def f(x): return float('nan')", "gave no finite value"),
        ("def f(x): return 1e-10 * x[0]", "give it a `scale`"),
    ],
)
def test_a_bad_own_function_is_named(tmp_path, source, message):
    if source:
        (tmp_path / "mine.py").write_text(source)
    own = {"mine": {"function": "f", "bounds": [[0, 1], [0, 1]], "budget": 10}}
    with pytest.raises(InputError, match=message):
        generated(tmp_path, "test", own_file=str(tmp_path / "mine.py"), own=own)


def test_a_run_goes_on_below_the_best_value_seen(tmp_path):
    (tmp_path / "mine.py").write_text("def f(x): return 1e-10 * (x @ x + 1)")
    own = {"mine": {"function": "f", "bounds": [[-1, 1]] * 3, "budget": 10, "scale": 1e-10}}
    [mine] = generated(
        tmp_path, "test", bbob_functions=[], own_file=str(tmp_path / "mine.py"), own=own
    )
    solver = partial(PopulationSearch, partial(shade.Shade, shade.shrinking(3, 2000)))
    [run] = runs(solver, mine.model_copy(update={"budget": 2000}), 1)
    assert mine.own.reference > 1.001 and mine.own.reference + run.errors[-1] == pytest.approx(1)


@given(st.lists(st.floats(), min_size=2, max_size=8))
def test_taming_keeps_the_order_and_puts_failures_last(costs):
    tamed, ranked = tame(costs), np.where(np.isfinite(costs), costs, np.inf)
    assert (np.abs(tamed) <= WORST).all() and ((tamed == WORST) == np.isinf(ranked)).all()
    assert (np.diff(tamed[np.argsort(ranked)]) >= 0).all()


@pytest.mark.parametrize(("error", "targets"), [(101, 0), (100, 1), (0.9, 11), (2e-8, 49), (0, 51)])
def test_targets_are_cocos(error, targets):
    run = Trace.from_errors(np.array([500, 700, error, 900.0]))
    assert run.targets_reached == targets / 51 and run.evaluations.tolist() == [1, 3]
    assert run.errors_after(np.array([1, 2, 3, 4])).tolist() == [500, 500, run.error, run.error]
