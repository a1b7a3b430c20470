"""DQN with two heads, which picks each edge's source and then its target."""

import math
from types import SimpleNamespace

import numpy as np
from pydantic import Field

from rlyard.contract import AgentSettings, InputError, Training, Weights
from rlyard.families.graph.attack import Attack
from rlyard.families.graph.network import TwoHeads, choose_edges
from rlyard.families.graph.victims import Victims, held_out, load_victims
from rlyard.learn.dqn import Dqn, DqnSettings
from rlyard.learn.networks import load_into, weights_of
from rlyard.learn.replay import Replay
from rlyard.learn.schedule import validation_steps


class Settings(AgentSettings, DqnSettings):
    width: int = Field(32, ge=1)
    """The size of a node's embedding."""
    validations: int = Field(10, ge=1)
    """Points on the learning curve."""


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


def learn(
    settings: Settings, network: TwoHeads, name: str, victims: Victims, job: Training
) -> Weights:
    training, validation = victims.take(~held_out(victims)), victims.take(held_out(victims))
    rng, best = np.random.default_rng(job.seed), SimpleNamespace(weights={}, lost=-math.inf)
    replay = Replay(settings.replay, settings.lanes, Attack(victims.take([0])).observe()[0])
    dqn, steps_a_round = (
        Dqn(network, replay, settings, rng),
        2 * int(victims.budget[0]) * settings.lanes,
    )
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
            attacked = validation.linked(choose_edges(network, validation))
            lost = float((validation.accuracy() - attacked.accuracy()).mean())
            job.record(done * steps_a_round, **{f"{name}/accuracy_lost": lost})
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
