"""PPO in one phase of training: episodes side by side in each of its rooms, and a fresh critic."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from rlyard.families.transfer.policy import Mixture, Residual, Scaled
from rlyard.families.transfer.rooms import MOVES, Rooms, place_keys
from rlyard.learn.ppo import Assessment, Ppo, PpoSettings, Rollout


class Trainer:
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
            seen, running, chosen = rooms.observe(), rooms.running, sample(rooms)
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
