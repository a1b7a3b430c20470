"""The steps between two updates, and how much better each action did than was expected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from rlyard.families.control.actor_critic.network import ActorCritic
from rlyard.families.control.episodes import Step, stacked
from rlyard.learn.ppo import generalised_advantages


@dataclass(frozen=True, kw_only=True)
class Rollout:
    """A row for each step: first that of every environment, then the next of each, and so on."""

    observations: Tensor
    masks: Tensor | None
    draws: Tensor
    log_chances: Tensor  # of the draws, when they were made
    advantages: Tensor  # with a mean of 0 and a spread of 1
    returns: Tensor


@torch.no_grad()
def assess(
    network: ActorCritic,
    steps: Sequence[Step],
    draws: Sequence[Tensor],
    discount: float,
    gae_lambda: float,
) -> Rollout:
    """Judges each step against the critic. `draws` has a batch for each time step."""
    _, seen, legal, _, rewards, following, _, terminated, truncated = zip(*steps, strict=True)
    observations, drawn = network.tensor(np.array(seen)), torch.cat(list(draws))
    masks = None if (given := stacked(legal)) is None else network.tensor(given)
    values = network.values(observations).cpu().numpy()
    next_values = network.values(network.tensor(np.array(following))).cpu().numpy()

    # A time limit ends the episode but not the task, so what would have followed still counts.
    next_values = np.where(terminated, 0, next_values)
    goes_on = ~np.logical_or(terminated, truncated)
    by_time = [np.reshape(x, (len(draws), -1)) for x in (rewards, values, next_values, goes_on)]
    estimates = generalised_advantages(*by_time, discount=discount, gae_lambda=gae_lambda)
    advantages = estimates.ravel().astype(np.float32)

    return Rollout(
        observations=observations,
        masks=masks,
        draws=drawn,
        log_chances=network.head.log_chances(network.outputs(observations, masks), drawn),
        advantages=network.tensor((advantages - advantages.mean()) / (advantages.std() + 1e-8)),
        returns=network.tensor(advantages + values),
    )
