"""DQN with two heads, which picks each edge's source and then its target (Sun et al., 2020)."""

import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from rlyard.contract import AgentSettings, InputError, Scoring, Training, Weights
from rlyard.families.graph.scoring import curve_points
from rlyard.families.graph.victims import Array, Solver, Victims, held_out, load_victims, normalised
from rlyard.learn.dqn import Dqn, DqnSettings, outputs
from rlyard.learn.networks import load_into, perceptron, seeded, weights_of
from rlyard.learn.replay import Replay
from rlyard.learn.schedule import validation_steps

NODE_INPUTS = 12
LEGAL, IS_INJECTED, IS_SOURCE = range(3)  # the first of them


class Settings(AgentSettings, DqnSettings):
    width: int = Field(32, ge=1)
    """The size of a node's embedding."""
    validations: int = Field(10, ge=1)
    """Points on the learning curve."""


class Attack:
    """A batch of episodes in step. An action is an injected node, and next the node to link to."""

    def __init__(self, victims: Victims) -> None:
        self.victims, self.rows = victims, np.arange(len(victims.labels))
        self.edges, self._logits = np.zeros((len(self.rows), 0), np.int64), victims.logits()
        self.sources: Array | None = None  # of the edges that are half chosen

    @property
    def left(self) -> int:
        return int(self.victims.budget[0]) - self.edges.shape[1]

    def step(self, actions: Array) -> Array:
        """The reward is the accuracy that was lost, in nodes."""
        if self.sources is None:
            self.sources = actions
            return np.zeros(len(actions))
        victims, before = self.victims, self._correct()
        edges = ((self.sources - victims.nodes) * victims.nodes + actions)[:, None]
        self.victims, self.edges = victims.linked(edges), np.hstack([self.edges, edges])
        self.sources, self._logits = None, self.victims.logits()
        return before - self._correct()

    def observe(self) -> Array:
        """For each node its inputs, then its row of the normalised adjacency. None of the inputs
        depends on how the classes are numbered."""
        victims, nodes, sources = self.victims, self.victims.nodes, self.sources
        seen = np.zeros((*victims.adjacency.shape[:2], NODE_INPUTS), np.float32)
        margins, degrees = victims.margins(self._logits), victims.adjacency.sum(2)
        at_stake = victims.tested & (margins > 0)
        seen[:, nodes:, IS_INJECTED] = 1
        seen[..., 3], seen[..., 4] = degrees**-0.5, 1 / (1 + self.left)
        own = [victims.tested, at_stake, np.tanh(margins / 3), at_stake * np.exp(-np.abs(margins))]
        seen[:, :nodes, 5:9] = np.stack(own, 2)
        if sources is None:
            seen[:, nodes:, LEGAL] = 1
        else:
            seen[self.rows, sources, IS_SOURCE] = 1
            seen[:, :nodes, LEGAL] = victims.adjacency[self.rows, sources, :nodes] == 0
            # How near each node would be to falling, if pulled towards the source's own logits.
            voice = victims.projected[self.rows, sources, None].clip(0) @ victims.readout
            pull = voice * (degrees[self.rows, sources, None, None] + 1) ** -0.5
            for column, share in enumerate((0.05, 0.15, 0.4), start=9):
                pulled = victims.margins(self._logits + share * pull)
                seen[:, :nodes, column] = at_stake * (1 - np.tanh(pulled)) / 2
        return np.concatenate([seen, normalised(victims.adjacency)], 2)

    def _correct(self) -> Array:
        return ((self.victims.margins(self._logits) > 0) & self.victims.tested).sum(1)


class TwoHeads(nn.Module):
    """A graph encoder with a head for sources and one for targets."""

    def __init__(self, width: int, seed: int) -> None:
        super().__init__()
        with seeded(seed):
            self.encoder = perceptron([3 * NODE_INPUTS, width, width])
            self.source, self.target = nn.Linear(width, 1), nn.Linear(width, 1)
            self.whole = perceptron([width, width, 1])

    def forward(self, observations: Tensor) -> Tensor:
        inputs, spread = observations[..., :NODE_INPUTS], observations[..., NODE_INPUTS:]
        near = spread @ inputs
        nodes = self.encoder(torch.cat([inputs, near, spread @ near], 2)).relu()
        values = self.source(nodes).where(inputs[..., [IS_INJECTED]] > 0, self.target(nodes))
        values = values[..., 0] + self.whole(nodes.mean(1))
        return values.masked_fill(inputs[..., LEGAL] == 0, -torch.inf)


def choose_edges(network: TwoHeads, victims: Victims) -> Array:
    attack = Attack(victims)
    while attack.left:
        attack.step(outputs(network, attack.observe()).argmax(1))
    return attack.edges


def train(settings: Settings, job: Training) -> Weights:
    network = TwoHeads(settings.width, job.seed).to(job.device)
    if job.initial_weights:
        load_into(network, job.initial_weights)
    for name, victims in load_victims(job.data["generated"]).items():
        if len(victims.labels) < 2 or not victims.budget[0]:
            raise InputError(
                f"params.yaml: graph.data.train.cases.{name}: needs 2 graphs and an edge"
            )
        load_into(network, learn(settings, network, name, victims, job))
    return weights_of(network)


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    network = TwoHeads(settings.width, job.seed).to(job.device)
    if weights is not None:
        load_into(network, weights)
    return partial(choose_edges, network)


def learn(
    settings: Settings, network: TwoHeads, name: str, victims: Victims, job: Training
) -> Weights:
    training, validation = victims.take(~held_out(victims)), victims.take(held_out(victims))
    rng, best = np.random.default_rng(job.seed), SimpleNamespace(weights={}, lost=-math.inf)
    replay = Replay(settings.replay, settings.lanes, Attack(victims.take([0])).observe()[0])
    dqn = Dqn(network, replay, settings, rng)
    steps_a_round = 2 * int(victims.budget[0]) * settings.lanes
    rounds = settings.steps // steps_a_round
    marks = validation_steps(rounds, settings.validations)
    for done in job.resumable(rounds + 1, [dqn, best], name):
        if done:
            _play(
                dqn,
                training.take(rng.integers(len(training.labels), size=settings.lanes)),
                (done - 1) * steps_a_round,
            )
            dqn.catch_up(done * steps_a_round)
        if done in marks:
            points = curve_points(partial(choose_edges, network), {name: validation}, job.name)
            job.record(done * steps_a_round, **points)
            [lost] = points.values()
            if lost >= best.lost:
                best.weights, best.lost = weights_of(network), lost
    return best.weights


def _play(dqn: Dqn, victims: Victims, steps_taken: int) -> None:
    attack = Attack(victims)
    seen = attack.observe()
    for lane, observation in enumerate(seen):
        dqn.replay.begin(lane, observation)
    while attack.left:
        actions = dqn.explore(seen, steps_taken)
        rewards, seen = attack.step(actions), attack.observe()
        for lane, step in enumerate(zip(actions, rewards, seen, strict=True)):
            dqn.replay.add(lane, *step, not attack.left)
