"""Stable-Baselines3's PPO with the RL Zoo's settings for Pendulum-v1. ppo.py runs this in the
peer's environment, and reads one line of JSON: the CPU seconds and steps to the threshold."""

import json
import sys
import time

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

TASK, ZOO_STEPS = "Pendulum-v1", 100_000


class Validation(BaseCallback):
    """Checks the policy after each update, and stops the clock meanwhile."""

    def __init__(self, seeds: list[int], threshold: float) -> None:
        super().__init__()
        self.seeds, self.threshold = seeds, threshold
        self.envs = [gym.make(TASK) for _ in seeds]
        self.seconds, self.steps, self.reached = 0.0, 0, False

    def _on_rollout_start(self) -> None:
        started = time.process_time()
        self.steps = self.num_timesteps
        self.reached = self._mean_return() >= self.threshold
        self.seconds += time.process_time() - started

    def _on_step(self) -> bool:
        return not self.reached

    def _on_training_end(self) -> None:
        if not self.reached:
            self._on_rollout_start()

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


def main(seed: int, threshold: float, seeds: list[int]) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # as rlyard does
    model = PPO(
        "MlpPolicy",
        make_vec_env(TASK, n_envs=4, seed=seed),
        n_steps=1024,
        gae_lambda=0.95,
        gamma=0.9,
        n_epochs=10,
        ent_coef=0.0,
        learning_rate=1e-3,
        clip_range=0.2,
        use_sde=True,
        sde_sample_freq=4,
        seed=seed,
        device="cpu",
    )
    validation, started = Validation(seeds, threshold), time.process_time()
    model.learn(ZOO_STEPS, validation)
    seconds = time.process_time() - started - validation.seconds
    print(json.dumps([seconds, validation.steps, bool(validation.reached)]))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
