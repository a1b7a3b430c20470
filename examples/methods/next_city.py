"""A TSP policy with no attention: at each move, a perceptron scores every city that is left.

It learns by REINFORCE (Williams, 1992), with several tours of a problem as each other's baseline
(Kwon et al., 2020). Copy this file to agents/tsp/, and add under tsp.agents in params.yaml:

    next_city: {kind: next_city}
"""

from collections.abc import Sequence

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from rlyard import tsp
from rlyard.contract import AgentSettings, Scoring, Training, Weights

VALIDATE_EVERY = 20


class Settings(AgentSettings):
    steps: int = Field(200, ge=0)
    """Gradient steps."""
    batch_size: int = Field(8, ge=1)
    """Problems a step."""
    tours: int = Field(8, ge=2)
    """Sampled on each problem."""
    cities: int = Field(20, ge=4)
    """In a training problem."""
    width: int = Field(16, ge=1)
    """Of the hidden layer."""
    learning_rate: float = Field(0.03, gt=0)
    """Adam's step size at first. It falls to 0."""


class Policy(nn.Module):
    def __init__(self, width: int, weights: Weights | None) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(5, width), nn.Linear(width, 1)
        nn.init.zeros_(self.out.weight)  # at first, no city is preferred
        if weights is not None:
            self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    def forward(self, problems: Sequence[tsp.Problem], explore: bool) -> tuple[Tensor, Tensor]:
        """A tour of each problem from city 0, and its log-probability."""
        maps = [problem.unit_square for problem in problems if problem.unit_square is not None]
        if len(maps) < len(problems):
            raise tsp.Declined  # a matrix alone gives no map
        points = torch.tensor(np.stack(maps)).to(self.out.weight)
        count, size, _ = points.shape
        rows, path = torch.arange(count), [points.new_zeros(count, dtype=torch.long)]
        left, log_chance = points.new_ones(count, size), points.new_zeros(count)
        from_home = (points - points[:, :1]).norm(dim=-1)
        for move in range(1, size):
            left[rows, path[-1]] = 0
            away = (points - points[rows, path[-1], None]).norm(dim=-1) * size**0.5
            centre = (points * left[..., None]).sum(1, keepdim=True) / (size - move)
            outlying, done = (points - centre).norm(dim=-1), torch.full_like(away, move / size)
            features = [away, (away + 0.05).log(), 3 * outlying, 3 * from_home, done]
            scores = self.out(self.hidden(torch.stack(features, -1)).relu())[..., 0]
            choice = torch.distributions.Categorical(logits=scores + left.log())
            path.append(choice.sample() if explore else choice.logits.argmax(-1))
            log_chance = log_chance + choice.log_prob(path[-1])
        return torch.stack(path, 1), log_chance

    @torch.no_grad()
    def greedy(self, problems: Sequence[tsp.Problem]) -> Tensor:
        return self(problems, explore=False)[0]


def train(settings: Settings, job: Training) -> Weights:
    policy = Policy(settings.width, job.initial_weights).to(job.device)
    optimiser = torch.optim.Adam(policy.parameters(), settings.learning_rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, settings.steps)
    batch = tsp.training_problems(job, count=settings.batch_size, cities=settings.cities)
    job.record(0, validation_gap=tsp.validation_gap(policy.greedy, job))
    for step in job.resumable(settings.steps, [policy, optimiser, schedule]):
        problems = [problem for problem in batch(step) for _ in range(settings.tours)]
        tours, log_chances = policy(problems, explore=True)
        lengths = log_chances.new_tensor([*map(tsp.cost, problems, tours)]).view(-1, settings.tours)
        loss = ((lengths - lengths.mean(1, keepdim=True)).flatten() * log_chances).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if (step + 1) % VALIDATE_EVERY == 0:
            job.record(step + 1, validation_gap=tsp.validation_gap(policy.greedy, job))
    return policy.state_dict()


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> tsp.Solver:
    return Policy(settings.width, weights).to(job.device).greedy
