import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from rlyard.learn.optimiser import Optimiser, OptimiserSettings
from rlyard.learn.ppo import (
    Assessment,
    Ppo,
    PpoSettings,
    Rollout,
    clipped_loss,
    generalised_advantages,
)


@given(st.integers(1, 8), st.floats(0, 1), st.floats(0, 1), st.integers(0, 99))
def test_advantages_are_the_weighted_sum_of_n_step_advantages(steps, discount, trace, seed):
    generator = torch.Generator().manual_seed(seed)
    rewards, values = (torch.randn(n, generator=generator).double() for n in (steps, steps + 1))
    twice = [part.repeat(2) for part in (rewards, values[:-1], values[1:])]
    goes_on = (torch.arange(2 * steps) != steps - 1).double()  # two episodes, end to end
    advantages = generalised_advantages(*twice, goes_on, discount=discount, gae_lambda=trace)
    for t, advantage in enumerate(advantages[:steps]):
        left, expected = steps - t, 0
        for n in range(1, left + 1):
            gain = sum(discount**k * rewards[t + k] for k in range(n)) + discount**n * values[t + n]
            expected += trace ** (n - 1) * (1 if n == left else 1 - trace) * (gain - values[t])
        assert advantage.item() == pytest.approx(expected.item(), abs=1e-9)


def test_the_loss_clips_gains_and_not_losses():
    ratios, advantages = torch.tensor([2, 2, 0.5, 0.5]), torch.tensor([1.0, -1, 1, -1])
    losses = clipped_loss(ratios.log(), advantages, 0.2)
    assert losses.tolist() == pytest.approx([-1.2, 2, -0.5, 0.8])


class Guesser(nn.Module):
    def __init__(self):
        super().__init__()
        self.actor, self.critic = (nn.ParameterList([torch.zeros(1)]) for _ in range(2))

    def assess(self, draws):
        log_probabilities = -0.5 * (draws[..., None] - self.actor[0]).square()
        return Assessment(self.critic[0].expand_as(draws), log_probabilities, log_probabilities)


@pytest.mark.parametrize("advantages", ["standardised", "fresh"])
def test_it_learns_a_bandit_and_ignores_what_follows_the_end(advantages):
    settings = PpoSettings(advantages=advantages, minibatches=1, learning_rate=0.1, clip_value=True)
    network, generator = Guesser(), torch.Generator().manual_seed(0)
    ppo = Ppo(network, settings, 150 * settings.updates(2), generator)
    running = torch.tensor([[1.0], [0], [0]]).expand(-1, 64)
    for _ in range(150):
        with torch.no_grad():
            draws = network.actor[0] + torch.randn(2, 64, generator=generator)
            rollout = Rollout(
                behaviour=network.assess(draws),
                rewards=(3 - (draws - 2).square()) * running[:2],
                own_gains=torch.zeros(2, 64, 1),
                running=running,
                peers=64,
            )
        # Neither the step after the end nor the huge value that follows it may count.
        ppo.update(
            rollout,
            lambda i, d=draws: network.assess(d.flatten()[i]),
            lambda: torch.full([64], 1e6),
        )
    assert network.actor[0].item() == pytest.approx(2, abs=0.2)
    assert network.critic[0].item() == pytest.approx(2, abs=0.3)  # 3, less the draws' variance


@pytest.mark.parametrize(("apart", "norms"), [(True, [1, 1]), (False, [0.6, 0.8])])
def test_modules_can_be_clipped_apart(apart, norms):
    network = Guesser()
    optimiser = Optimiser(network, OptimiserSettings(), 1, clip_apart=apart)
    optimiser.descend((30 * network.actor[0] + 40 * network.critic[0]).sum())
    assert [p.grad.item() for p in network.parameters()] == pytest.approx(norms)
