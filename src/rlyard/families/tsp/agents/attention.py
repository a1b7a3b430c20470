"""The attention model (Kool, van Hoof and Welling, ICLR 2019): REINFORCE against the greedy tour
of a frozen copy, which the policy replaces once it is significantly better."""

import copy
from types import SimpleNamespace

import numpy as np
import torch
from pydantic import Field
from scipy import special
from torch import Tensor

from rlyard.contract import Scoring, Training, Weights
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.neural.rollout import reinforce_loss, roll_out
from rlyard.families.tsp.neural.solvers import policy_solvers
from rlyard.families.tsp.neural.training import Trainer, TrainerSettings
from rlyard.families.tsp.problem.instance import Floats
from rlyard.families.tsp.problem.view import Solver

WARM_UP_MEMORY = 0.8  # of the moving average that is the baseline in the first epoch
_CELLS_A_BATCH = 2_000_000


class Settings(TrainerSettings):
    epoch_steps: int = Field(50, ge=1)
    """Steps between tests of whether the policy should replace its frozen copy."""
    challenge_instances: int = Field(256, ge=2)
    """Held-out instances in each of those tests."""
    significance: float = Field(0.05, gt=0, lt=1)
    """The copy is replaced below this p-value."""


def train(settings: Settings, job: Training) -> Weights:
    trainer = Trainer(settings, job)
    policy, champion = trainer.policy, copy.deepcopy(trainer.policy)
    held_out = trainer.draw_instances(settings.challenge_instances, settings.max_cities)
    warm_up = SimpleNamespace(average=held_out.new_zeros(()))

    for step in trainer.steps(champion, held_out, warm_up):
        size = trainer.draw_size()
        points = trainer.draw_instances(settings.batch_size, size)
        tables = policy(points)
        sampled = roll_out(tables, points, _city_zero(points), trainer.move_generator)
        if step <= settings.epoch_steps:
            # Lengths grow with the root of the size, so one average serves all sizes.
            mean = sampled.lengths.mean() / size**0.5
            warm_up.average = mean if step == 1 else mean.lerp(warm_up.average, WARM_UP_MEMORY)
            baseline = warm_up.average * size**0.5
        else:
            baseline = greedy_lengths(champion, points)
        excess, share = sampled.lengths - baseline, settings.gradient_share
        loss = reinforce_loss(tables, sampled, excess, share, trainer.move_generator)
        trainer.optimiser.descend(loss)

        if step % settings.epoch_steps == 0:
            change = greedy_lengths(policy, held_out) - greedy_lengths(champion, held_out)
            replaced = improvement_p_value(change.double().cpu().numpy()) < settings.significance
            if replaced:
                champion.load_state_dict(policy.state_dict())
                held_out.copy_(trainer.draw_instances(len(held_out), settings.max_cities))
            job.record(step, baseline_replaced=float(replaced))
    return policy.export_weights()


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> dict[str, Solver]:
    return policy_solvers(settings.network, settings.kind, weights, job)


def check_start(settings: Settings, weights: Weights) -> None:
    Policy(settings.network).import_weights(weights, str(settings.init_from))


@torch.no_grad()
def greedy_lengths(policy: Policy, points: Tensor) -> Tensor:
    """(B, 1) lengths, with batch norm in its test mode."""
    policy.eval()
    batches = points.split(max(1, _CELLS_A_BATCH // points.shape[1] ** 2))
    lengths = [roll_out(policy(batch), batch, _city_zero(batch)).lengths for batch in batches]
    policy.train()
    return torch.cat(lengths)


def improvement_p_value(changes: Floats) -> float:
    """A one-sided paired t-test that the mean change in length is below 0."""
    mean, deviation = changes.mean(), changes.std(ddof=1)
    if mean >= 0:
        return 1.0
    if deviation == 0:
        return 0.0
    return float(special.stdtr(changes.size - 1, mean / deviation * np.sqrt(changes.size)))


def _city_zero(points: Tensor) -> Tensor:
    return torch.zeros(len(points), 1, dtype=torch.long, device=points.device)
