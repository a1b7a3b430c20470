"""The ten classes of CEC 2021 (Mohamed et al.), with random shifts and true rotations."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rlyard.families.bbo.problem import bases
from rlyard.families.bbo.problem.bases import Objective

HALF_WIDTH = 100.0
SHIFT_REACH = 80.0

# These bring [-100, 100] to the range in which a base is usually searched.
SCALES: dict[Objective, float] = {
    bases.schwefel: 10,
    bases.griewank: 6,
    bases.rastrigin: 0.0512,
    bases.rosenbrock: 0.02048,
    bases.hgbat: 0.05,
    bases.happy_cat: 0.05,
    bases.griewank_rosenbrock: 0.05,
    bases.bi_rastrigin: 0.1,
}
# Each base takes a share of the coordinates.
HYBRIDS: dict[int, list[tuple[Objective, float]]] = {
    1: [(bases.bent_cigar, 1)],
    2: [(bases.schwefel, 1)],
    3: [(bases.bi_rastrigin, 1)],
    4: [(bases.griewank_rosenbrock, 1)],
    5: [(bases.schwefel, 0.3), (bases.rastrigin, 0.3), (bases.ellipsoid, 0.4)],
    6: [
        (bases.schaffer_f6, 0.2),
        (bases.hgbat, 0.2),
        (bases.rosenbrock, 0.3),
        (bases.schwefel, 0.3),
    ],
    7: [
        (bases.schaffer_f6, 0.1),
        (bases.hgbat, 0.2),
        (bases.rosenbrock, 0.2),
        (bases.schwefel, 0.2),
        (bases.ellipsoid, 0.3),
    ],
}
# Each base has a factor, and rules near a centre of its own.
COMPOSITIONS: dict[int, list[tuple[Objective, float]]] = {
    8: [(bases.rastrigin, 1), (bases.griewank, 10), (bases.schwefel, 1)],
    9: [(bases.ackley, 10), (bases.ellipsoid, 1e-6), (bases.griewank, 10), (bases.rastrigin, 1)],
    10: [
        (bases.rastrigin, 10),
        (bases.happy_cat, 1),
        (bases.ackley, 10),
        (bases.discus, 1e-6),
        (bases.rosenbrock, 1),
    ],
}


def hybrid_sizes(function: int, dimension: int) -> list[int]:
    sizes = [math.floor(share * dimension + 0.5) for _, share in HYBRIDS[function][:-1]]
    return [*sizes, dimension - sum(sizes)]


class CecInstances:
    """Maps points [instances, n, D] to errors [instances, n]. The tensors lead with the part."""

    def __init__(self, function: int, ids: Sequence[int], dimension: int, device: str) -> None:
        self.function, self.dimension = function, dimension
        parts = len(COMPOSITIONS[function]) if function in COMPOSITIONS else 1
        shifts, rotations, levels = [], [], []
        for instance in ids:
            rng = np.random.default_rng([2021, function, dimension, instance])
            shifts.append(rng.uniform(-SHIFT_REACH, SHIFT_REACH, (parts, 1, dimension)))
            # Uniform over the orthogonal matrices, so it is the hybrids' random permutation too.
            basis, triangle = np.linalg.qr(rng.standard_normal((parts, dimension, dimension)))
            rotations.append(basis * np.sign(triangle.diagonal(axis1=1, axis2=2))[:, None])
            levels.append(100.0 * rng.permutation(parts)[:, None])
        self.shifts, self.rotations, self.levels = (
            torch.as_tensor(np.stack(arrays, axis=1), device=device)
            for arrays in (shifts, rotations, levels)
        )

    def __call__(self, x: Tensor) -> Tensor:
        z = (x - self.shifts) @ self.rotations
        return self._compose(z) if self.function in COMPOSITIONS else self._mix(z[0])

    def _mix(self, z: Tensor) -> Tensor:
        parts = HYBRIDS[self.function]
        pieces = z.split(hybrid_sizes(self.function, self.dimension), -1)
        total = z.new_zeros(z.shape[:-1])
        for (base, _), piece in zip(parts, pieces, strict=True):
            if piece.shape[-1]:
                total += base(SCALES.get(base, 1) * piece)
        return total

    def _compose(self, z: Tensor) -> Tensor:
        parts = COMPOSITIONS[self.function]
        values = [
            factor * base(SCALES.get(base, 1) * piece)
            for (base, factor), piece in zip(parts, z, strict=True)
        ]
        reaches = 10 * torch.arange(1, len(parts) + 1, device=z.device)[:, None, None]
        squared = bases.squares(z).clamp_min_(1e-300)
        # As logarithms the weights cannot all vanish, and at a centre its part alone counts.
        weights = (-squared / (2 * self.dimension * reaches**2) - squared.log() / 2).softmax(0)
        return (weights * (torch.stack(values) + self.levels)).sum(0)
