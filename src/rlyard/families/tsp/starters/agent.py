"""A small network scores every edge once, and a tour follows high scores. It learns by REINFORCE
(Williams, 1992), with each tour set against the others on its problem (Kwon et al., 2020)."""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from rlyard import tsp
from rlyard.contract import AgentSettings, Scoring, Training, Weights


class Settings(AgentSettings):
    steps: int = Field(300, ge=0)
    """Gradient steps."""
    batch_size: int = Field(16, ge=1)
    """Problems a step."""
    cities: int = Field(20, ge=4)
    """In a training problem."""
    width: int = Field(32, ge=1)
    """Of the hidden layer."""
    learning_rate: float = Field(0.02, gt=0)
    """Adam's step size."""


def train(settings: Settings, job: Training) -> Weights:
    net = network(settings, job.initial_weights, job.device)
    optimiser = torch.optim.Adam(net.parameters(), settings.learning_rate)
    batch = tsp.training_problems(job, count=settings.batch_size, cities=settings.cities)
    job.record(0, validation_gap=tsp.validation_gap(greedy(net), job))
    for step in job.resumable(settings.steps, [net, optimiser]):
        _, lengths, log_chances = walk(net, batch(step), starts=settings.cities, explore=True)
        loss = ((lengths - lengths.mean(1, keepdim=True)) * log_chances).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if (step + 1) % 25 == 0 or step + 1 == settings.steps:
            job.record(step + 1, validation_gap=tsp.validation_gap(greedy(net), job))
    return net.state_dict()


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> tsp.Solver:
    return greedy(network(settings, weights, job.device))


def network(settings: Settings, weights: Weights | None, device: str) -> nn.Module:
    net = nn.Sequential(nn.Linear(3, settings.width), nn.ReLU(), nn.Linear(settings.width, 1))
    nn.init.zeros_(net.get_parameter("2.weight"))  # at first, no edge is preferred
    if weights is not None:
        net.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return net.to(device)


def greedy(net: nn.Module) -> tsp.Solver:
    return torch.no_grad()(lambda problems: walk(net, problems, starts=1, explore=False)[0][:, 0])


def walk(
    net: nn.Module, problems: Sequence[tsp.Problem], starts: int, explore: bool
) -> tuple[Tensor, Tensor, Tensor]:
    """Tours [problem, start, city], with their lengths and their log-probabilities."""
    device, size = next(net.parameters()).device, problems[0].size
    distances = torch.tensor(np.stack([p.distances() for p in problems])).float().to(device)
    distances /= distances.mean((1, 2), keepdim=True) + 1e-9
    remoteness = distances.mean(1, keepdim=True).expand_as(distances)  # of the edge's far end
    features = [distances * size**0.5, (distances * size**0.5 + 0.05).log(), remoteness - 1]
    scores = net(torch.stack(features, -1))[..., 0]

    rows = torch.arange(len(problems), device=device)[:, None]
    path = [torch.arange(starts, device=device).expand(len(problems), -1)]
    visited, log_chances = nn.functional.one_hot(path[0], size).bool(), scores.new_zeros(())
    for _ in range(size - 1):
        logits = scores[rows, path[-1]].masked_fill(visited, -torch.inf).log_softmax(-1)
        noise = -(-torch.rand_like(logits).clamp(min=1e-9).log()).log() if explore else 0  # Gumbel
        path.append((logits + noise).argmax(-1))
        log_chances = log_chances + logits.gather(-1, path[-1][..., None])[..., 0]
        visited = visited.scatter(-1, path[-1][..., None], True)
    tours = torch.stack(path, -1)
    return tours, distances[rows[..., None], tours, tours.roll(1, -1)].sum(-1), log_chances
