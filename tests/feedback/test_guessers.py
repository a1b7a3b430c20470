import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jobs import Bench

from rlyard.families.feedback.baselines.informed import rating_chances
from rlyard.families.feedback.belief import practise
from rlyard.families.feedback.guessers import Original
from rlyard.families.feedback.pegs import Pegs
from rlyard.families.feedback.settings import Size


def test_the_known_averages_hold_and_the_bayesian_learner_degrades_gently(tmp_path):
    bench = Bench(tmp_path, "feedback", rounds=8)
    assert bench.baseline("optimal").to_dict() == {("exact", "attempts"): pytest.approx(3.15)}
    blind = bench.baseline("no_repeats")["exact", "attempts"]
    assert blind == pytest.approx(10.5, abs=1) and bench.scores.value.max() == 20
    ours = bench.evaluate(bench.train("bayesian", validations=1))["agent", :, "attempts"]
    assert ours["exact"] < 3.4 and ours["exact"] < ours["noisy"] < ours["very_noisy"] < blind / 2
    assert bench.baseline("informed").tolist() == pytest.approx(ours.tolist(), abs=0.3)


@pytest.mark.parametrize("noise", [0, 0.5, 2])
def test_the_informed_guesser_is_told_how_the_teacher_really_rates(noise):
    game = Pegs(Size())
    [counts] = practise(game, [noise], 200_000, np.random.default_rng(0))
    shares = counts / counts.sum(1, keepdims=True)
    assert rating_chances(game, noise) == pytest.approx(shares, abs=0.015)


@given(st.integers(2, 5), st.integers(1, 4), st.data())
def test_shared_pegs_are_those_that_can_be_paired_off(colours, pegs, data):
    game = Pegs(Size(colours=colours, pegs=pegs))
    attempt, secret = (data.draw(st.integers(0, len(game) - 1)) for _ in range(2))
    left = list(game.bags[secret])
    for peg in game.bags[attempt]:
        if peg in left:
            left.remove(peg)
    assert game.shared[attempt, secret] == pegs - len(left)
    assert game.named(",".join(reversed(game.name(secret).upper().split()))) == secret


def test_the_original_learner_spreads_a_rating_by_its_rules():
    game = Pegs(Size())
    learner = Original(game, np.random.default_rng(0))
    learner.learn(game.named("red red green"), -1)
    values = {game.name(bag): value for bag, value in enumerate(learner.values)}
    assert values["red red green"] == pytest.approx(0.7 * (-3 - 1 / 0.7))
    assert (
        values["red red blue"] == pytest.approx(0.7 * -3 * 2 / 3) and values["blue blue blue"] == 0
    )
