"""Environments as users write them, with their slips."""

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Scripted(gym.Env):
    """`slip(answer)` replaces what `step` returns, once in `every` steps."""

    def __init__(self, seen=None, moves=None, slip=None, every=1, length=10):
        self.observation_space = spaces.Discrete(3) if seen is None else seen
        self.action_space = spaces.Discrete(2) if moves is None else moves
        self.slip, self.every, self.length, self.steps = slip, every, length, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.age = 0
        return self.observe(), {}

    def observe(self):
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        return self.observation_space.sample()

    def step(self, action):
        assert action in self.action_space
        self.age, self.steps = self.age + 1, self.steps + 1
        answer = self.observe(), 1.0, self.age == self.length, False, {}
        return self.slip(answer) if self.slip and self.steps % self.every == 0 else answer


class Recall(gym.Env):
    """Pays for naming the bit before the one that it shows, in an array that it reuses."""

    observation_space, action_space = spaces.Box(0, 1, (1,)), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.bit = np.array([self.np_random.integers(2)], np.float32)
        self.before = self.bit[0]
        return self.bit, {}

    def step(self, action):
        reward, self.before = float(action == self.before), self.bit[0]
        self.bit[0] = self.np_random.integers(2)
        return self.bit, reward, False, False, {}


class Doors(gym.Env):
    """A door pays its number. In the state s, the doors s and 3 - s % 2 are locked, and trying one
    raises. Its mask is one array, changed in place."""

    action_space = spaces.Discrete(4)
    BEST = (2 + 3 + 1 + 1) / 4  # a step, over the four states

    def __init__(self, form="state"):
        self.form, self.mask = form, np.ones(4, np.int8)
        self.observation_space = spaces.Box(0, 1, (4,)) if form == "vector" else spaces.Discrete(4)
        if form == "model":
            self.initial_state_distrib = np.full(4, 0.25)
            ways = [[(0.25, state, door, False) for state in range(4)] for door in range(4)]
            self.P = {state: dict(enumerate(ways)) for state in range(4)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.arrive()

    def arrive(self):
        state = int(self.np_random.integers(4))
        self.mask[:] = 1
        self.mask[[state, 3 - state % 2]] = 0
        seen = np.eye(4, dtype=np.float32)[state] if self.form == "vector" else state
        return seen, {"action_mask": self.mask}

    def step(self, action):
        if not self.mask[action]:
            raise ValueError(f"door {action} is locked")
        seen, info = self.arrive()
        return seen, float(action), False, False, info
