"""SARSA (Rummery and Niranjan, 1994), as an agent of your own for the control family."""

import gymnasium
import numpy as np

from rlyard.contract import AgentSettings, Training, Weights


class Settings(AgentSettings):
    episodes: int = 2000
    epsilon: float = 0.2
    learning_rate: float = 0.1


def train(settings: Settings, job: Training) -> Weights:
    env, rng = gymnasium.make("FrozenLake-v1"), np.random.default_rng(job.seed)
    values = np.ones((16, 4))  # hopeful, so that it explores

    def choose(state: int) -> int:
        explores = rng.random() < settings.epsilon
        return int(rng.integers(4) if explores else values[state].argmax())

    for episode in job.resumable(settings.episodes, [values, rng]):
        state, _ = env.reset(seed=int(rng.integers(2**31)))
        action, ended, cut = choose(state), False, False
        while not (ended or cut):
            following, reward, ended, cut, _ = env.step(action)
            next_action = choose(following)
            target = float(reward) + 0.99 * values[following, next_action] * (not ended)
            values[state, action] += settings.learning_rate * (target - values[state, action])
            state, action = following, next_action
        if episode % 100 == 0:
            job.record(episode, start_value=values[0].max())
    return {"FrozenLake-v1/values": values}
