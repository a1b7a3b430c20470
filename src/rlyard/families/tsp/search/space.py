"""Prepares an instance for the compiled loops: its distances, and each city's candidates."""

import numpy as np
from scipy.spatial import Delaunay, KDTree

from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.families.tsp.search import kernels
from rlyard.families.tsp.search.kernels import MOST_CANDIDATES, Array, Space

NEAREST = 5  # candidates by distance, where there are coordinates

LARGEST_TABLE = 2000  # up to this many cities, a table beats trigonometry

_KINDS = {
    "EXPLICIT": kernels.MATRIX,
    "euclidean": kernels.PLANE,
    "EUC_2D": kernels.PLANE_ROUNDED,
    "CEIL_2D": kernels.PLANE_CEILING,
    "ATT": kernels.PLANE_ATT,
    "great_circle": kernels.SPHERE,
    "GEO": kernels.SPHERE_GEO,
}


def build_space(instance: Instance) -> Space:
    if instance.is_geographic and len(instance) <= LARGEST_TABLE:
        kind, points = kernels.MATRIX, distance_matrix(instance)
    else:
        kind, points = _geometry(instance)
    if kind == kernels.MATRIX:
        points = _tamed(points)
    near = _candidates(instance)
    lengths = np.empty(near.shape)
    kernels.fill_distances(kind, points, near, lengths)
    longest = np.abs(points).max() if kind == kernels.MATRIX else lengths.max()
    tolerance = 1e-13 * float(longest)
    lengths[near < 0] = np.inf
    ranks = lengths.argsort(axis=1, kind="stable")
    near, lengths = (np.take_along_axis(array, ranks, axis=1) for array in (near, lengths))
    return Space(kind, points, near, lengths, tolerance)


def distance_matrix(instance: Instance) -> Floats:
    """Proportional to the instance's distances, and equal to them under TSPLIB's rules."""
    size = len(instance)
    matrix = np.empty((size, size))
    everyone = np.tile(np.arange(size, dtype=np.int32), (size, 1))
    kernels.fill_distances(*_geometry(instance), everyone, matrix)
    np.fill_diagonal(matrix, 0)
    return matrix


def nearest_neighbour_tour(instance: Instance) -> Tour:
    """From city 0, always on to the nearest city not yet visited."""
    order = np.arange(len(instance), dtype=np.int32)
    if len(instance) > 2:
        nearest = _nearest(instance, MOST_CANDIDATES)
        kernels.nearest_neighbour(*_geometry(instance), nearest, order, order.copy())
    return order


def _geometry(instance: Instance) -> tuple[int, Floats]:
    if instance.is_geographic:
        points = instance.on_unit_sphere()
    elif instance.rule == "euclidean":  # the squares of very large or small numbers overflow
        points = instance.in_unit_square()
    else:
        points = instance.data
    return _KINDS[instance.rule], np.require(points, np.float64, ["C", "W"])


def _tamed(matrix: Floats) -> Floats:
    """People forbid an edge with a huge entry, beside which rounding would swallow the rest.
    Such entries shrink until they are just dear enough to be avoided."""
    if matrix.max() < 1e9 * matrix.min(where=matrix > 0, initial=np.inf):
        return matrix
    values = np.unique(np.abs(matrix[matrix != 0]))
    steps = np.diff(np.log10(values))
    enough = 10.0 * len(matrix)
    if not len(steps) or steps.max() < np.log10(100 * enough):
        return matrix
    small, huge = values[steps.argmax() :][:2]
    return np.where(np.abs(matrix) >= huge, matrix / huge * (small * enough), matrix)


def _nearest(instance: Instance, count: int) -> Array:
    size = len(instance)
    count = min(count, size - 1)
    points = _geometry(instance)[1]
    if instance.has_coordinates:
        found = KDTree(points).query(points, count + 1)[1]
    else:
        found = points.argsort(axis=1, kind="stable")[:, : count + 1]
    # Among coincident points, a city need not come first in its own list.
    others_first = (found == np.arange(size)[:, None]).argsort(axis=1, kind="stable")
    return np.take_along_axis(found, others_first[:, :count], axis=1).astype(np.int32)


def _candidates(instance: Instance) -> Array:
    """The nearest cities, and those that a Delaunay triangulation links, which bridge clusters."""
    size = len(instance)
    if not instance.has_coordinates or size <= MOST_CANDIDATES + 1:
        return _nearest(instance, MOST_CANDIDATES)
    # Jitter keeps the triangulation defined for points on a line, on a circle or on each other.
    flat = instance.in_unit_square() + np.random.default_rng(0).uniform(0, 1e-6, (size, 2))
    starts, linked = Delaunay(flat, qhull_options="QJ Qbb").vertex_neighbor_vertices
    cities = np.arange(size)
    tails = np.concatenate([cities.repeat(np.diff(starts)), cities.repeat(NEAREST)])
    heads = np.concatenate([linked, _nearest(instance, NEAREST).ravel()])
    tails, heads = np.divmod(np.unique(tails * size + heads), size)
    by_length = np.lexsort((np.square(flat[tails] - flat[heads]).sum(axis=1), tails))
    tails, heads = tails[by_length], heads[by_length]
    rank = np.arange(len(tails)) - np.searchsorted(tails, tails)
    kept = rank < MOST_CANDIDATES
    near = np.full((size, MOST_CANDIDATES), -1, dtype=np.int32)
    near[tails[kept], rank[kept]] = heads[kept]
    return near
