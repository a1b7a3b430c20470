"""A supervised warm start: the policy learns to predict the tours that local search finds."""

import numpy as np
import torch
from torch import Tensor

from rlyard.families.tsp.neural.decoding import symmetries
from rlyard.families.tsp.problem.instance import Floats, Instance
from rlyard.families.tsp.search.iterated import local_search
from rlyard.families.tsp.training import Trainer

KICKS_PER_CITY = 0.5  # leaves the teacher about 0.1% above the optimum at 100 cities
MOVES_PER_CITY = 2  # examples taken from one tour in one step
SOLVED_BATCHES = 32  # solved together, and then gone through in several orientations
ORIENTATIONS = (0, 7, 1, 6)


class Imitation:
    CHECKPOINTED = ("examples", "taught")

    def __init__(self, trainer: Trainer) -> None:
        self.trainer, self.taught = trainer, 0
        self.examples: list[Tensor] = []

    def loss(self) -> Tensor:
        """On the next batch."""
        turn, place = divmod(self.taught % (SOLVED_BATCHES * len(ORIENTATIONS)), SOLVED_BATCHES)
        if turn == place == 0:
            self.examples = [_solved_batch(self.trainer) for _ in range(SOLVED_BATCHES)]
        self.taught += 1
        return _cross_entropy(self.trainer, symmetries(self.examples[place])[:, ORIENTATIONS[turn]])


def _solved_batch(trainer: Trainer) -> Tensor:
    """Instances whose cities stand in the order of a good tour. The network cannot see order."""

    def solved(points: Floats) -> Floats:
        instance = Instance("example", "euclidean", points)
        return points[local_search(instance, kicks=KICKS_PER_CITY * len(points), seed=0)]

    size = trainer.draw_size()
    batch = [solved(trainer.draw_instance(size)) for _ in range(trainer.settings.batch_size)]
    return torch.tensor(np.stack(batch), dtype=torch.float32, device=trainer.device)


def _cross_entropy(trainer: Trainer, points: Tensor) -> Tensor:
    """Over partial tours with a random start, direction and length."""
    batch, size, _ = points.shape

    def draw(limit: int) -> Tensor:
        shape = (batch, MOVES_PER_CITY * size)
        return torch.randint(limit, shape, generator=trainer.move_generator, device=points.device)

    start, way, made = draw(size), 2 * draw(2) - 1, draw(size - 2)
    cities = torch.arange(size, device=points.device)
    along = (cities - cities[:, None]) % size  # along[start, city], going forwards
    position = torch.cat([along, along.T]).float()[start + size * (way < 0)]
    free = (position - made[..., None]).clamp_(0, 1)

    tables = trainer.policy(points)
    logits = tables.logits((start + way * made) % size, tables.remaining(start, free))
    chosen = (start + way * (made + 1)) % size
    return -logits.log_softmax(-1).gather(-1, chosen[..., None]).mean()
