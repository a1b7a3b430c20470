"""The tests and intervals, against SciPy and against simulated studies whose truth is known."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rlyard.report.statistics import LEVEL, difference_of, holm, mean_of

TRIALS = 400
NOISES = {  # each has a mean of 0 and a variance of 1
    "normal": lambda draw, shape: draw.normal(size=shape),
    "skewed": lambda draw, shape: draw.exponential(size=shape) - 1,
}
SEEDS = [(2, 2), (3, 3), (5, 5), (2, 5), (3, 1), (2, 1), (5, 1)]  # 1 is a fixed method
# Instances; then the spreads of seeds, of a method's luck with an instance, and of single scores.
DESIGNS = [(1, 1, 0, 0), (32, 1, 1, 1), (32, 0, 0, 1), (32, 0.3, 1, 0.3), (5, 0, 1, 0.3)]


def simulated(draw, seeds, design, noise):
    """Two equal methods' scores, and the true standard error of their difference."""
    instances, of_seeds, of_luck, of_scores = design
    hardness, sides, variance = 3 * noise(draw, instances), [], 0
    for count in seeds:
        scores = hardness + of_luck * noise(draw, instances) + np.zeros((count, 1))
        variance += of_luck**2 / instances
        if count > 1:
            scores += of_seeds * noise(draw, (count, 1))
            scores += of_scores * noise(draw, (count, instances))
            variance += (of_seeds**2 + of_scores**2 / instances) / count
        sides.append(scores)
    return *sides, math.sqrt(variance)


def found(first, second):
    estimate = difference_of([first], [second])
    return estimate.p_value < LEVEL and not estimate.is_thin


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("design", DESIGNS, ids=str)
def test_equal_methods_seldom_get_a_verdict_and_six_errors_mostly_do(design, noise):
    draw = np.random.default_rng(0)
    for seeds in SEEDS:
        studies = [simulated(draw, seeds, design, NOISES[noise]) for _ in range(TRIALS)]
        # Here no t test meets both bounds: see docs/verdicts.md.
        is_known_limit = noise == "skewed" and seeds == (3, 1) and design[1] == 1
        most = 0.14 if is_known_limit else 0.08
        assert np.mean([found(a, b) for a, b, _ in studies]) <= most, seeds
        if seeds[0] >= 3:
            assert np.mean([found(a + 6 * e, b) for a, b, e in studies[:100]]) >= 0.8, seeds


@pytest.mark.parametrize("instances", [1, 20])
@pytest.mark.parametrize("seeds", [(2, 2), (3, 3), (2, 5)])
def test_scores_that_tie_by_chance_give_few_false_verdicts(seeds, instances):
    draw = np.random.default_rng(1)
    studies = [[draw.integers(0, 2, (n, instances)) * 1.0 for n in seeds] for _ in range(500)]
    assert np.mean([found(*sides) for sides in studies]) <= 0.08


@pytest.mark.parametrize("unit", [1e-12, 1, 100])
@pytest.mark.parametrize(("steady", "rival"), [(0, [0.3, 0.301, 0.3021]), (1, [0.612, 0.6, 0.605])])
def test_a_method_that_is_always_perfect_is_not_taken_for_a_coarse_one(steady, rival, unit):
    assert found(np.full((3, 1), steady * unit), unit * np.array(rival)[:, None])


def test_one_instance_gives_welchs_test():
    draw = np.random.default_rng(2)
    first, second = draw.normal(1, 2, (8, 1)), draw.normal(0, 1, (13, 1))
    truth = stats.ttest_ind(first[:, 0], second[:, 0], equal_var=False)
    estimate = difference_of([first], [second])
    assert estimate.p_value == pytest.approx(truth.pvalue)
    assert estimate.interval[1:] == pytest.approx(tuple(truth.confidence_interval()))


def test_two_fixed_methods_give_the_paired_test_if_nothing_is_skewed():
    second, half = np.random.default_rng(3).normal(size=(2, 1, 40))
    first = second + 0.3 + np.hstack([half[:, :20], -half[:, :20]])
    truth = stats.ttest_rel(first[0], second[0]).pvalue
    assert difference_of([first], [second]).p_value == pytest.approx(truth)


def test_many_small_wins_that_rare_large_losses_cancel_are_seldom_a_verdict():
    """The paired t test calls 11% of these."""
    draw = np.random.default_rng(7)
    studies = draw.lognormal(size=(1000, 1, 32)) - math.exp(0.5)
    assert np.mean([found(scores, np.zeros((1, 32))) for scores in studies]) <= 0.075


@pytest.mark.parametrize("shift", [-3.0, -0.5])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_skewed_interval_is_longer_on_its_tails_side_and_agrees_with_the_p_value(sign, shift):
    scores = sign * (np.random.default_rng(8).lognormal(size=(1, 30)) + shift)
    estimate, plain = mean_of([scores]), stats.ttest_1samp(scores[0], 0).confidence_interval()
    short, long = np.array(estimate.interval[1:])[::sign]
    assert short == pytest.approx(plain[::sign][0]) and sign * long > sign * plain[::sign][1]
    assert min(map(abs, estimate.interval_at(estimate.p_value)[1:])) == pytest.approx(0, abs=1e-6)


def test_intervals_cover_the_truth_with_three_seeds():
    draw, covered = np.random.default_rng(4), []
    for _ in range(600):
        _, low, high = mean_of([draw.normal(size=(3, 1)) + draw.normal(size=(1, 20))]).interval
        covered.append(low < 0 < high)
    assert 0.92 < np.mean(covered) < 0.995


def test_one_lucky_seed_is_no_win():
    ours = np.array([[-9.0], [1.0], [1.0]]).repeat(500, axis=1)
    assert not found(ours, np.zeros((1, 500)))


def test_a_difference_of_rounding_is_a_tie():
    scores = np.random.default_rng(5).random((1, 30)).repeat(3, 0)
    assert difference_of([scores * (1 + 1e-13)], [scores]).is_tie


def test_tasks_have_equal_weight():
    assert mean_of([np.zeros((2, 99)), np.ones((2, 1))]).interval == pytest.approx([0.5] * 3)


def test_holm_follows_its_textbook_steps():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([math.nan, 0.02])[1] == 0.02


def test_two_scores_far_apart_are_not_taken_for_one_step_of_rounding():
    def p_value(ours, theirs):
        return difference_of([np.full((3, 1), ours)], [np.full((3, 1), theirs)]).p_value

    assert p_value(7.93, -200.0) < 1e-6
    assert p_value(1.0, 0.0) == pytest.approx(p_value(1.0, -1.0)) and p_value(1.0, 0.0) > 0.01


def test_the_forecast_of_a_larger_study_is_near_its_interval():
    draw = np.random.default_rng(6)
    sides = draw.normal(size=(2, 40, 1)) + draw.normal(size=(2, 1, 800))
    sides = sides + 9 * draw.normal(size=sides.shape)
    forecast = difference_of(*([side[:20, :100]] for side in sides)).resized(20, 40, 8)
    assert forecast.error == pytest.approx(difference_of(*([s] for s in sides)).error, rel=0.25)
    assert (forecast.seeds, forecast.instances) == ((40, 40), 800)


def test_more_seeds_are_forecast_to_narrow_an_interval_whose_skew_is_noise():
    for sides in np.random.default_rng(9).lognormal(size=(30, 2, 5, 32)):
        now = difference_of(*([side] for side in sides))
        assert now.resized(5, 40, 1).guarded_reach(LEVEL) < now.guarded_reach(LEVEL)


@given(st.integers(1, 4), st.integers(1, 4), st.lists(st.integers(1, 50), min_size=1, max_size=3))
def test_swapping_sides_and_changing_units_keep_the_p_value(ours, theirs, sizes):
    draw = np.random.default_rng(sizes)
    first, second = ([draw.random((n, size)) for size in sizes] for n in (ours, theirs))
    estimate = difference_of(first, second)
    swapped = difference_of(*([7 * t + 3 for t in side] for side in (second, first)))
    assert swapped.value == pytest.approx(-7 * estimate.value)
    assert swapped.p_value == pytest.approx(estimate.p_value)
    assert estimate.interval.ci_low <= estimate.value <= estimate.interval.ci_high
