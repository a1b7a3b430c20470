from collections import deque

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from rlyard.families.control.baselines import controller
from rlyard.families.control.problem.envs.car_following import CarFollowing
from rlyard.families.control.problem.envs.making import make_env
from rlyard.families.control.problem.envs.snake import TURNS, Snake
from rlyard.families.control.problem.episodes import Episodes
from rlyard.families.control.problem.policies import StateRule
from rlyard.families.control.problem.trial import Trial
from rlyard.families.control.settings import Rules


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["Wells", "Snake", "CarFollowing"])
def test_gymnasiums_checker_passes(name):
    env = gym.make(f"rlyard/{name}-v0", render_mode="rgb_array").unwrapped
    check_env(env)
    assert env.render().dtype == np.uint8


@given(st.integers(0, 1000), st.lists(st.integers(0, 2), max_size=40))
def test_turning_the_board_leaves_the_snakes_view_alone(seed, actions):
    snake = Snake()
    snake.reset(seed=seed)
    for action in actions:
        if snake.step(action)[2]:
            break
    before = snake.observe()

    def turned(cell):
        return cell * 1j + 9

    snake.body, snake.free = deque(map(turned, snake.body)), set(map(turned, snake.free))
    snake.apple, snake.heading = turned(snake.apple), snake.heading * 1j
    assert (snake.observe() == before).all() and snake.free | {*snake.body} == {*snake.board}


def test_a_snake_dies_at_the_wall_and_fills_the_board_on_a_hamiltonian_cycle():
    snake = Snake()
    snake.reset(seed=0)
    assert [snake.step(0)[1:3] for _ in range(6)][-2:] == [(-0.25, False), (-100, True)]

    def heading(column, row):  # up the odd columns, down the even ones, and home along the top
        if row == 0:
            return -1 if column else 1j
        if column % 2:
            return 1 if row == 1 and column < 9 else -1j
        return 1 if row == 9 else 1j

    snake.reset(seed=0)
    pay, ended = [], False
    while not ended:
        turn = heading(snake.body[0].real, snake.body[0].imag) / snake.heading
        _, reward, ended, *_ = snake.step(TURNS.index(turn))
        pay.append(reward)
    assert [r for r in pay if r != -0.25] == pytest.approx(3.5 * np.sqrt(np.arange(1, 96)))


def test_the_highest_legal_speed_on_an_empty_road_scores_its_known_return():
    car = CarFollowing(gaps=(1e6, 1e6))
    car.reset(seed=0)
    pay = [car.step(controller.keep_safe_gap(car))[1] for _ in range(500)]
    assert max(pay) <= 2.5 and sum(pay) == pytest.approx(1164, rel=0.005)


@pytest.mark.parametrize(
    ("name", "least"),
    [("CartPole-v1", 500), ("rlyard/Snake-v0", 900), ("rlyard/CarFollowing-v0", 600)],
)
def test_the_controllers_do_well_in_every_episode(name, least):
    assert min(trial(name, 3).returns(StateRule(controller.RULES[name]))) >= least


def trial(name, episodes, **options):
    return Trial(name, lambda: make_env(Rules(id=name, options=options)), range(episodes))


def energy_then_lqr(pendulum):
    """Åström and Furuta (2000): pump in the energy of the upright rest, then catch it there."""
    angle, speed = (pendulum.state[0] + np.pi) % (2 * np.pi) - np.pi, pendulum.state[1]
    if abs(angle) < 0.5:
        return [-19.7 * angle - 5.3 * speed]
    lacking = 1.5 * pendulum.g * (1 - np.cos(angle)) - speed**2 / 2
    return [np.copysign(1, speed) * lacking]


@pytest.mark.slow
@pytest.mark.parametrize("gravity", [10.0, 6.0])
def test_the_pendulums_controller_matches_the_textbooks_in_every_episode(gravity):
    episodes = trial("Pendulum-v1", 12, g=gravity)
    ours = np.array(episodes.returns(StateRule(controller.RULES["Pendulum-v1"])))
    assert all(np.cos(env.unwrapped.state[0]) > 0.99 for env in episodes.envs)
    theirs = np.array(episodes.returns(StateRule(energy_then_lqr)))
    assert (ours > theirs - 2).all() and ours.mean() > theirs.mean() > -200


def test_episodes_follow_one_another_with_truncation_kept_apart():
    episodes, heard = Episodes([make_env(Rules(id="rlyard/Wells-v0", max_steps=4))], [0, 0]), []
    for action in [1, 1, 1, 0, 0, 2, 2]:
        heard += [f"began {episode.number}" for episode in episodes.begin()]
        [step] = episodes.step([action])
        heard.append((step.observation, step.following, step.terminated, step.truncated))
        heard += [f"ended {step.episode.total:.1f}"] * step.episode.is_over
    assert not episodes.begin()
    assert heard == [
        *("began 0", (0, 1, False, False), (1, 2, False, False), (2, 3, True, False), "ended -1.2"),
        *("began 1", (0, 0, False, False), (0, 0, False, False), (0, 8, False, False)),
        *((8, 16, False, True), "ended -0.4"),
    ]
