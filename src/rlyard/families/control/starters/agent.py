"""A small network, trained on one task by REINFORCE (Williams, 1992). Make it your own."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from rlyard.contract import AgentSettings, InputError, Scoring, Training, Weights
from rlyard.control import Policy, Solver, Task, training_tasks, validation_return


class Settings(AgentSettings):
    task: str | None = None
    """A task with discrete actions, or null for the first, preferring one with a vector to see."""
    updates: int = 40
    """Gradient steps."""
    steps: int = 1500
    """The fewest steps in the environment for each update."""
    width: int = 32
    """Units in the hidden layer."""
    learning_rate: float = 0.02
    """Adam's step size."""
    discount: float = 0.98
    """What a reward is worth for each step that it comes later."""


class Network(nn.Module):
    def __init__(self, settings: Settings, task: Task) -> None:
        super().__init__()
        self.space, width = task.observation_space, settings.width
        first = nn.Linear(spaces.flatdim(self.space), width)
        self.layers = nn.Sequential(first, nn.Tanh(), nn.Linear(width, task.action_space.n))

    def forward(self, observations: Any, masks: Any) -> Tensor:
        """A logit for each action, and minus infinity for one that is illegal."""
        flat = np.array([spaces.flatten(self.space, seen) for seen in observations], np.float32)
        logits: Tensor = self.layers(torch.tensor(flat, device=next(self.parameters()).device))
        if masks is None:
            return logits
        return logits.where(torch.tensor(np.array(masks), device=logits.device) > 0, -torch.inf)

    def greedy(self, observations: Any, masks: Any) -> Any:
        return self(observations, masks).argmax(1)


def train(settings: Settings, job: Training) -> Weights:
    tasks = [t for t in training_tasks(job) if isinstance(t.action_space, spaces.Discrete)]
    if not (tasks := [task for task in tasks if settings.task in (None, task.name)]):
        raise InputError(f"{job.name}: `task` should name a training task with discrete actions")
    task = max(tasks, key=lambda task: isinstance(task.observation_space, spaces.Box))
    env, rng = task.make_env(), np.random.default_rng(job.seed)
    network = Network(settings, task).to(job.device)
    if job.initial_weights:
        load(network, task, job.initial_weights)
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)

    for update in job.resumable(settings.updates, [network, optimiser, rng]):
        seen, masks, actions, returns = [], [], list[int](), list[float]()
        while len(actions) < settings.steps:  # play whole episodes
            observation, info = env.reset(seed=int(rng.integers(2**31)))
            rewards, is_over = [], False
            while not is_over:
                seen.append(observation)
                masks.append(info.get("action_mask", np.ones(task.action_space.n)))
                with torch.no_grad():
                    logits = network(seen[-1:], masks[-1:])[0].cpu().numpy()
                actions.append(int((logits + rng.gumbel(size=logits.shape)).argmax()))
                observation, reward, terminated, truncated, info = env.step(actions[-1])
                rewards.append(float(reward))
                is_over = terminated or truncated
            for step in reversed(range(len(rewards) - 1)):  # each reward, with all that follow it
                rewards[step] += settings.discount * rewards[step + 1]
            returns += rewards

        gains = torch.tensor(returns, device=job.device)
        log_chances = network(seen, masks).log_softmax(1)[range(len(actions)), actions]
        loss = -((gains - gains.mean()) / (gains.std() + 1e-8) * log_chances).mean()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()

        if update % 4 == 3:
            mean_return = validation_return(job, task, network.greedy)
            job.record((update + 1) * settings.steps, **{f"{task.name}/return": mean_return})
    return network.state_dict(prefix=f"{task.name}/")


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    def policy_for(task: Task) -> Policy | None:
        is_learned = weights is None or f"{task.name}/layers.0.weight" in weights
        if not (is_learned and isinstance(task.action_space, spaces.Discrete)):
            return None  # which leaves the task out
        network = Network(settings, task).to(job.device)
        if weights is not None:
            load(network, task, weights)
        return network.greedy

    return policy_for


def load(network: Network, task: Task, weights: Weights) -> None:
    own = {name: torch.as_tensor(weights[f"{task.name}/{name}"]) for name in network.state_dict()}
    network.load_state_dict(own)
