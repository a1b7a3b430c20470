"""Stable-Baselines3's DQN with the RL Zoo's settings for CartPole-v1. control.py runs this in the
peer's environment, and reads one line of JSON: the CPU seconds and steps to the threshold."""

import json
import sys
import time

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.callbacks import BaseCallback

ZOO_STEPS = 50_000  # the Zoo anneals over 16% of these, however long this run may be


class Validation(BaseCallback):
    def __init__(self, seeds: list[int], every: int, threshold: float) -> None:
        super().__init__()
        self.seeds, self.every, self.threshold = seeds, every, threshold
        self.envs = [gym.make("CartPole-v1") for _ in seeds]
        self.seconds, self.reached = 0.0, False

    def _on_step(self) -> bool:
        if self.num_timesteps % self.every == 0:
            started = time.process_time()
            self.reached = self._mean_return() >= self.threshold
            self.seconds += time.process_time() - started
        return not self.reached

    def _mean_return(self) -> float:
        live = {env: env.reset(seed=s)[0] for env, s in zip(self.envs, self.seeds, strict=True)}
        total = 0.0
        while live:
            actions, _ = self.model.predict(np.array(list(live.values())), deterministic=True)
            for env, action in zip(list(live), actions, strict=True):
                live[env], reward, terminated, truncated, _ = env.step(action)
                total += reward
                if terminated or truncated:
                    del live[env]
        return total / len(self.seeds)


def main(seed: int, cap: int, every: int, threshold: float, seeds: list[int]) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # as rlyard does
    model = DQN(
        "MlpPolicy",
        "CartPole-v1",
        learning_rate=2.3e-3,
        batch_size=64,
        buffer_size=100_000,
        learning_starts=1000,
        gamma=0.99,
        target_update_interval=10,
        train_freq=256,
        gradient_steps=128,
        exploration_fraction=0.16 * ZOO_STEPS / cap,
        exploration_final_eps=0.04,
        policy_kwargs={"net_arch": [256, 256]},
        seed=seed,
        device="cpu",
    )
    validation, started = Validation(seeds, every, threshold), time.process_time()
    model.learn(cap, validation)
    seconds = time.process_time() - started - validation.seconds
    print(json.dumps([seconds, model.num_timesteps, bool(validation.reached)]))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
