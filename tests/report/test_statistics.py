import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rlyard.report.statistics import difference_interval, mean_interval


def test_one_seed_gives_about_the_t_interval():
    scores = np.random.default_rng(0).normal(3, 2, (1, 400))
    expected = stats.ttest_1samp(scores[0], 0).confidence_interval()
    assert mean_interval([scores])[1:] == pytest.approx(tuple(expected), abs=0.02)


def test_intervals_cover_the_truth_when_seeds_and_instances_both_vary():
    generator, covered = np.random.default_rng(1), 0
    for _ in range(150):
        scores = generator.normal(size=(20, 1)) + generator.normal(size=(1, 20))
        _, low, high = mean_interval([scores])
        covered += low < 0 < high
    assert 0.88 < covered / 150 < 0.99


def test_pairing_finds_a_small_steady_difference():
    rival = np.random.default_rng(2).normal(0, 10, (1, 50))
    assert difference_interval([rival.repeat(3, 0) - 0.1], [rival]) == pytest.approx([-0.1] * 3)


def test_one_lucky_seed_is_no_win():
    ours = np.array([[-9.0], [1.0], [1.0]]).repeat(500, axis=1)
    estimate, low, high = difference_interval([ours], [np.zeros((1, 500))])
    assert low < estimate < 0 < high


def test_tasks_are_strata_of_equal_weight():
    assert mean_interval([np.zeros((2, 99)), np.ones((2, 1))]) == pytest.approx([0.5] * 3)


@given(st.integers(1, 4), st.lists(st.integers(1, 300), min_size=1, max_size=3))
def test_any_shape_gives_a_repeatable_interval_around_the_mean(seeds, sizes):
    tasks = [np.random.default_rng(size).random((seeds, size)) for size in sizes]
    estimate, low, high = interval = mean_interval(tasks)
    assert low - 1e-12 <= estimate <= high + 1e-12
    assert interval == mean_interval(tasks)
