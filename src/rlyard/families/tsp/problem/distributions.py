"""Random cities in the unit square."""

import numpy as np

from rlyard.families.tsp.problem.instance import Floats

FEWEST_CLUSTERS, MOST_CLUSTERS, CLUSTER_SPREAD = 3, 8, 0.07


def uniform(generator: np.random.Generator, size: int) -> Floats:
    return generator.random((size, 2))


def clustered(generator: np.random.Generator, size: int) -> Floats:
    """Gaussian clouds around uniform centres, rescaled by one factor to fill the square."""
    centres = uniform(
        generator, generator.integers(FEWEST_CLUSTERS, MOST_CLUSTERS, endpoint=True).item()
    )
    points = generator.choice(centres, size) + generator.normal(0, CLUSTER_SPREAD, (size, 2))
    points -= points.min(axis=0)
    return points / points.max()


DISTRIBUTIONS = {"uniform": uniform, "clustered": clustered}
