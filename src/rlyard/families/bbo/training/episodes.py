"""A batch of training episodes, played one decision at a time."""

import math
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from rlyard.families.bbo.neural.agent import Agent
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.problems.batch import Batch
from rlyard.families.bbo.running import arena_for
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.partners import distances
from rlyard.families.bbo.targets import FINAL_TARGET
from rlyard.families.bbo.training.exploration import offset_and_slope, rank_patterns
from rlyard.families.bbo.training.rewards import reward
from rlyard.learn.ppo import Assessment, Ppo, Rollout


class Decision(NamedTuple):
    """All that is needed to work out again how likely a decision was."""

    observation: Tensor
    secrets: Tensor
    patterns: Tensor
    shared_draw: Tensor  # the offset and slope that the outputs were moved to
    choices: Tensor  # of the first generation, which stands for all that the decision held
    draws: Tensor


class Episodes:
    def __init__(
        self,
        agent: Agent,
        network: Network,
        batch: Batch,
        slots: Tensor,
        generator: torch.Generator,
    ) -> None:
        """`slots` tells the critic which function each episode is on."""
        self.agent, self.network, self.batch, self.slots = agent, network, batch, slots
        self.search = Steered(agent, network, arena_for(batch, generator))
        self.backbone = self.search.backbone
        self.scales = torch.tensor(agent.noise_scales, device=generator.device)
        self.generations_left = generations(self.backbone.size, batch.budget)
        self.search.tell(batch.costs(self.search.ask()))
        self.first_errors = self.errors
        self.returns = torch.zeros_like(self.errors)
        self.observation = self.search.observer.observe()

    @property
    def errors(self) -> Tensor:
        return self._errors(self.backbone.costs.amin(1, keepdim=True))[:, 0]

    @property
    def running(self) -> Tensor:
        return (self.errors > FINAL_TARGET).float() * (self.generations_left > 0)

    def learn(self, ppo: Ppo) -> None:
        """Plays to the end, and updates the network after each horizon."""
        while self.generations_left:
            rollout, decisions = self._play(ppo.settings.horizon)
            ppo.update(rollout, partial(self._assess, decisions), self._values)

    def _play(self, horizon: int | None) -> tuple[Rollout, Decision]:
        """At most `horizon` decisions. The second result has them flattened, as samples."""
        running = [self.running]
        steps: list[tuple[Decision, Assessment, Tensor, Tensor]] = []
        with torch.inference_mode():
            while self.generations_left and len(steps) != horizon:
                steps.append(self._step())
                running.append(self.running)
        decisions, behaviour, rewards, gains = zip(*steps, strict=True)
        rollout = Rollout(
            behaviour=Assessment(*map(torch.stack, zip(*behaviour, strict=True))),
            rewards=torch.stack(rewards).float(),
            own_gains=torch.stack(gains).float(),
            running=torch.stack(running),
            peers=self.agent.episodes,
        )
        return rollout, Decision(*map(torch.cat, zip(*decisions, strict=True)))

    def _assess(self, decisions: Decision, samples: Tensor) -> Assessment:
        chosen = Decision(*(part[samples] for part in decisions))
        return self._assessment(chosen, *self.network(chosen.observation, chosen.secrets))

    @torch.no_grad()
    def _values(self) -> Tensor:
        return self.network(self.observation, self._secrets())[1]

    def _step(self) -> tuple[Decision, Assessment, Tensor, Tensor]:
        backbone, secrets = self.backbone, self._secrets()
        running, before = self.running, self.errors
        outputs, values = self.network(self.observation, secrets)
        patterns = shared_draw = secrets[:, :0]
        explored = outputs
        if self.agent.exploration == "shared":
            patterns = rank_patterns(backbone)
            noise = self.scales * backbone.arena.normal(2, len(self.scales))
            shared_draw = offset_and_slope(outputs, patterns) + noise
            explored = outputs + patterns @ noise
        action = self.search.plan(explored)
        decision = Decision(self.observation, secrets, patterns, shared_draw, *action)

        own_gains = self._first_generation()
        while self.search.planned and self.generations_left:
            self._generation()
        self.observation = self.search.observer.observe()
        rewards = running * reward(self.agent.reward, before, self.errors, self.first_errors)
        self.returns = self.returns + rewards
        return decision, self._assessment(decision, outputs, values), rewards, own_gains

    def _first_generation(self) -> Tensor:
        """Each individual's own gain: if it improved, how far it now is from all that was known.

        Crediting the drop in cost instead teaches everyone to crowd round the best point.
        """
        backbone, ppo = self.backbone, self.agent.ppo
        known = backbone.positions.clone()
        self._generation()
        if not (ppo.own_credit or ppo.final_own_credit):
            return torch.zeros_like(backbone.gains)
        return distances(backbone.positions, known).amin(-1) * (backbone.gains > 0)

    def _generation(self) -> None:
        points = self.search.ask()
        costs = self.batch.costs(points[:, : self.batch.budget - self.backbone.used])
        # The individuals that the budget no longer covers stay where they are.
        self.search.tell(torch.cat([costs, self.backbone.costs[:, costs.shape[1] :]], 1))
        self.generations_left -= 1

    def _assessment(self, decision: Decision, outputs: Tensor, values: Tensor) -> Assessment:
        action, controls = Action(decision.choices, decision.draws), self.search.controls
        if self.agent.exploration == "shared":
            noise = decision.shared_draw - offset_and_slope(outputs, decision.patterns)
            team = -0.5 * (noise / self.scales).square().sum((1, 2))[:, None]
            explored = outputs + decision.patterns @ noise.detach()
            return Assessment(values, team, controls.log_probabilities(explored, action))
        members = controls.log_probabilities(outputs, action)
        as_one = self.agent.exploration == "population"
        return Assessment(values, members.sum(1, keepdim=True) if as_one else members, members)

    def _errors(self, costs: Tensor) -> Tensor:
        return (costs - self.batch.optima[:, None]).clamp_min(FINAL_TARGET)

    def _secrets(self) -> Tensor:
        return torch.stack([self.slots, self.errors.log10()], 1).float()


def generations(population: int, budget: int) -> int:
    """Those that follow the first population."""
    return math.ceil(budget / population) - 1
