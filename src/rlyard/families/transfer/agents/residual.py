"""Policy residual representation (Zhou et al., 2019), trained in phases with PPO. With one phase
it is plain training from scratch."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from rlyard import contract
from rlyard.contract import AgentSettings, Declined, Scoring, Training, Weights
from rlyard.families.transfer import MOST_KEYS, Keys
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.rooms import (
    INPUTS,
    MOVES,
    Ints,
    Policy,
    Rooms,
    Solver,
    place_keys,
    random_walk,
)
from rlyard.families.transfer.scoring import curve_points
from rlyard.learn.networks import load_into, perceptron, seeded, weights_of
from rlyard.learn.ppo import Assessment, Ppo, PpoSettings, Rollout

STEPS_A_ROUND = 20_000  # between chances to checkpoint
SMALLEST_SPREAD, LARGEST_INPUT = 0.5, 5.0


class Phase(contract.Settings):
    trains: Literal["shared", "module", "mixing"]
    """The part that learns: the shared network, a new module, or the mixing weights."""
    rooms: list[Keys] = Field(min_length=1)
    """The rooms that it trains in, each named by its number of keys."""
    steps: int = Field(ge=0)
    """Steps in each of those rooms."""


class Settings(AgentSettings):
    phases: list[Phase] = Field(min_length=1)
    """The phases of training, in order."""
    hidden: list[PositiveInt] = Field([64, 64])
    """The widths of each network's layers."""
    lanes: int = Field(128, ge=2, le=65_536)
    """Episodes that run side by side in a room."""
    horizon: int = Field(32, ge=1)
    """Steps of each episode between updates."""
    epochs: int = Field(2, ge=1)
    """Passes over those steps."""
    minibatches: int = Field(4, ge=1)
    """Updates in a pass."""
    discount: float = Field(0.98, ge=0, le=1)
    """The weight of a reward one step later."""
    gae_lambda: float = Field(0.9, ge=0, le=1)
    """1 judges a move by the real rewards that follow, and 0 by the next predicted value."""
    learning_rate: float = Field(0.0015, gt=0)
    """Adam's step size."""
    temperature: float = Field(0.03, ge=0)
    """The penalty for departing from a random walk, per nat. It keeps the agent exploring."""
    validate_every: int = Field(100_000, ge=1)
    """Steps between points on the learning curve; they come at most every 20,000."""

    def ppo(self) -> PpoSettings:
        return PpoSettings(
            **self.model_dump(include=set(PpoSettings.model_fields)), schedule="constant"
        )


class Scaled(nn.Module):
    """A perceptron behind running statistics of its inputs, which are frozen when it is."""

    mean: Tensor
    variance: Tensor
    batches: Tensor

    def __init__(self, hidden: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.layers = perceptron([INPUTS, *hidden, outputs])
        for parameter in self.layers[-1].parameters():
            nn.init.zeros_(parameter)
        self.register_buffer("mean", torch.zeros(INPUTS))
        self.register_buffer("variance", torch.ones(INPUTS))
        self.register_buffer("batches", torch.zeros(()))

    def forward(self, seen: Tensor) -> Tensor:
        scaled = (seen - self.mean) * (self.variance + SMALLEST_SPREAD**2).rsqrt()
        return self.layers(scaled.clamp(-LARGEST_INPUT, LARGEST_INPUT))

    def adapt(self, seen: Tensor) -> None:
        self.batches += 1
        self.mean.lerp_(seen.mean(0), 1 / self.batches)
        self.variance.lerp_((seen - self.mean).square().mean(0), 1 / self.batches)


class Residual(nn.Module):
    """`uses[room - 1, k]` is 1 if the room mixes network k in. The first is the shared one."""

    uses: Tensor

    def __init__(self, hidden: Sequence[int], networks: int) -> None:
        super().__init__()
        self.networks = nn.ModuleList(Scaled(hidden, len(MOVES)) for _ in range(networks))
        self.mixing = nn.Parameter(torch.zeros(MOST_KEYS, networks))
        self.register_buffer("uses", torch.eye(1, networks).repeat(MOST_KEYS, 1))


class Mixture:
    """One room's policy. It reads `uses` once, so that no step waits for the device."""

    def __init__(self, policy: Residual, room: int) -> None:
        self.policy, self.row = policy, room - 1
        self.used = policy.uses[self.row].nonzero()[:, 0]
        self.networks = [policy.networks[k] for k in self.used.tolist()]

    def __call__(self, seen: Tensor) -> Tensor:
        shares = self.policy.mixing[self.row, self.used].softmax(0)
        return torch.stack([network(seen) for network in self.networks], -1) @ shares

    def sampler(self, rng: np.random.Generator) -> Policy:
        @torch.no_grad()
        def sample(seen: NDArray[np.float32]) -> Ints:
            logits = self(torch.from_numpy(seen).to(self.used.device)).cpu().numpy()
            return (logits + rng.gumbel(size=logits.shape)).argmax(1)

        return sample


class Trainer:
    """PPO in one phase: episodes side by side in each of its rooms, and a fresh critic."""

    CHECKPOINTED = ("policy", "critic", "ppo", "rooms", "rng", "steps")

    def __init__(
        self,
        policy: Residual,
        critic: Scaled,
        learning: list[nn.Module],
        rooms: list[int],
        envs: int,
        settings: PpoSettings,
        temperature: float,
        rng: np.random.Generator,
    ) -> None:
        """Only the networks in `learning` change, with the rooms' mixing weights."""
        self.policy, self.critic, self.settings, self.rng = policy, critic, settings, rng
        self.rooms = [Rooms(place_keys(room, envs, rng)) for room in rooms]
        self.temperature, self.steps, self.device = temperature, 0, policy.mixing.device
        self.adapting = [network for network in (*learning, critic) if isinstance(network, Scaled)]
        trained = nn.ModuleList([*learning, critic, nn.ParameterList([policy.mixing])])
        policy.requires_grad_(False)
        trained.requires_grad_(True)
        generator = torch.Generator(self.device).manual_seed(int(rng.integers(2**63)))
        self.ppo = Ppo(trained, settings, 1, generator)

    def improve(self, rooms: Rooms) -> None:
        """One rollout in a room, and the update on it."""
        rooms.restart_ended(self.rng)
        mixture = Mixture(self.policy, rooms.count)
        sample, steps = mixture.sampler(self.rng), []
        for _ in range(self.settings.horizon or 1):
            seen, running = rooms.observe(), rooms.running
            chosen = sample(seen)
            steps.append((seen, running, chosen, rooms.step(chosen).astype(np.float32)))
        states, live, actions, rewards = (self._tensor(part) for part in zip(*steps, strict=True))
        self.steps += int(live.sum())
        flat_states, flat_actions = states.flatten(0, 1), actions.flatten()
        for network in self.adapting:
            network.adapt(flat_states)

        def assess(indices: Tensor | slice) -> Assessment:
            inputs = flat_states[indices]
            taken = mixture(inputs).log_softmax(1).gather(1, flat_actions[indices, None])
            return Assessment(self.critic(inputs)[:, 0], taken, taken[:, :0])

        with torch.no_grad():
            behaviour = Assessment(
                *(part.unflatten(0, actions.shape) for part in assess(slice(None)))
            )
            final = self.critic(self._tensor(rooms.observe()))[:, 0]
        # Rewards are rare at first. Without a price on leaving the uniform policy, the critic's
        # noise would drive the agent into a corner before it had found any.
        divergence = (behaviour.team[..., 0] + math.log(len(MOVES))) * live
        rollout = Rollout(
            behaviour=behaviour,
            rewards=rewards - self.temperature * divergence,
            own_gains=behaviour.members,
            running=torch.cat([live, self._tensor(rooms.running)[None]]).float(),
            peers=actions.shape[1],
        )
        self.ppo.update(rollout, assess, lambda: final)

    def _tensor(self, values: object) -> Tensor:
        return torch.from_numpy(np.array(values)).to(self.device)


def train(settings: Settings, job: Training) -> Weights:
    start, validation = job.initial_weights, load(job.data["generated"])
    born = start["uses"].shape[1] if start else 1
    with seeded(job.seed):
        policy = Residual(
            settings.hidden, born + sum(p.trains == "module" for p in settings.phases)
        )
        critics = [Scaled(settings.hidden, 1).to(job.device) for _ in settings.phases]
    if start:
        load_into(policy, _widened(start, weights_of(policy)))
    policy.to(job.device)
    spent = dict.fromkeys(validation, 0)

    def validate(room: int, steps: int) -> None:
        sampler = Mixture(policy, room).sampler(np.random.default_rng(0))
        points = curve_points(lambda _: sampler, {room: validation[room]}, job.name)
        job.record(spent[room] + steps, **points)

    for number, (phase, critic) in enumerate(zip(settings.phases, critics, strict=True)):
        born += phase.trains == "module"
        if phase.trains != "shared":
            policy.uses[[room - 1 for room in phase.rooms], :born] = 1
        learning = {"shared": [0], "module": [born - 1], "mixing": []}[phase.trains]
        trainer = Trainer(
            policy,
            critic,
            [policy.networks[k] for k in learning],
            phase.rooms,
            settings.lanes,
            settings.ppo(),
            settings.temperature,
            np.random.default_rng([job.seed, number]),
        )
        for room in phase.rooms:
            validate(room, 0)
        for k in job.resumable(math.ceil(phase.steps / STEPS_A_ROUND), trainer, phase.trains):
            before, goal = k * STEPS_A_ROUND, min((k + 1) * STEPS_A_ROUND, phase.steps)
            while trainer.steps < goal * len(phase.rooms):
                for rooms in trainer.rooms:
                    trainer.improve(rooms)
            is_due = goal // settings.validate_every > before // settings.validate_every
            for room in phase.rooms if is_due or goal == phase.steps else ():
                validate(room, goal)
        for room in phase.rooms:
            spent[room] += phase.steps
    known = {room for phase in settings.phases for room in phase.rooms}
    return weights_of(policy) | {
        "rooms": np.array(sorted(known.union(start["rooms"] if start else ())))
    }


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    """Samples its moves, as in training, in each room in which it has trained."""
    if weights is None:  # a new network's last layer is zero, so every move has the same chance
        return lambda room: random_walk(np.random.default_rng(job.seed))
    policy = Residual(settings.hidden, weights["uses"].shape[1])
    load_into(policy, weights)
    policy.to(job.device)

    def sampler(room: int) -> Policy:
        if room not in weights["rooms"]:
            raise Declined
        return Mixture(policy, room).sampler(np.random.default_rng(job.seed))

    return sampler


def _widened(start: Weights, fresh: Weights) -> Weights:
    """`start`, with room for the modules that this run adds."""
    for name in ("mixing", "uses"):
        fresh[name][:, : start[name].shape[1]] = start[name]
    return fresh | start | {name: fresh[name] for name in ("mixing", "uses")}
