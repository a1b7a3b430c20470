"""Prepares an instance for the compiled loops: its distances, and each city's candidates."""

import numpy as np
from scipy.spatial import Delaunay, KDTree

from rlyard.families.tsp.problem.instance import Floats, Instance, Tour
from rlyard.families.tsp.search import kernels
from rlyard.families.tsp.search.kernels import MOST_CANDIDATES, Array, Space

NEAREST = 5  # candidates by distance, where there are coordinates
NOISE = 0.5  # the share by which a randomised greedy tour may overrate an edge
LARGEST_TABLE = 2000  # up to this many cities, a table beats trigonometry

_KINDS = {
    "EXPLICIT": kernels.MATRIX,
    "euclidean": kernels.PLANE,
    "EUC_2D": kernels.PLANE_ROUNDED,
    "CEIL_2D": kernels.PLANE_CEILING,
    "FLOOR_2D": kernels.PLANE_FLOOR,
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
        points = tamed(points)
    near = _candidates(instance) if instance.has_coordinates else _matrix_candidates(points)
    return _space(kind, points, near)


def with_hub(space: Space, ends: list[int]) -> Space:
    """Adds the city that closes an open route. Its edges to `ends` are fixed, and the rest free."""
    hub = len(space.near)
    tolls = np.zeros(hub)
    tolls[ends] = kernels.FIXED
    near = np.pad(space.near, ((0, 1), (1, 0)), constant_values=-1)
    lengths = np.pad(space.near_distance, ((0, 1), (1, 0)), constant_values=np.inf)
    if len(ends) < 2:
        free = np.flatnonzero(tolls == 0)
        near[free, 0], lengths[free, 0] = hub, 0
    return _nearest_first(space._replace(tolls=tolls, near=near, near_distance=lengths))


def _space(kind: int, points: Floats, near: Array) -> Space:
    lengths = np.empty(near.shape)
    kernels.fill_distances(kind, points, near, lengths)
    longest = np.abs(points).max() if kind == kernels.MATRIX else lengths.max()
    lengths[near < 0] = np.inf
    no_hub = np.zeros(len(near))
    return _nearest_first(Space(kind, points, no_hub, near, lengths, 1e-13 * float(longest)))


def _nearest_first(space: Space) -> Space:
    ranks = space.near_distance.argsort(axis=1, kind="stable")
    return space._replace(
        near=np.take_along_axis(space.near, ranks, axis=1),
        near_distance=np.take_along_axis(space.near_distance, ranks, axis=1),
    )


def fixed_edges(space: Space) -> Array:
    if space.kind == kernels.ONE_WAY:
        return np.arange(len(space.near)).reshape(-1, 2)
    ends = np.flatnonzero(space.tolls == kernels.FIXED)
    return np.stack([ends, np.full_like(ends, len(space.tolls))], axis=1)


def greedy_tour(space: Space, noise: np.random.Generator | None = None) -> Tour:
    """The shortest candidate edges first. With `noise`, each call gives another such tour."""
    size = len(space.near)
    # The hub's free edges would go to the first two cities; left out, they replace a long edge.
    ranks, tails = np.nonzero(((space.near >= 0) & (space.near < len(space.tolls))).T)
    heads, lengths = space.near[tails, ranks], space.near_distance[tails, ranks]
    if noise is not None:
        lengths = (lengths + space.tolerance) * noise.uniform(1, 1 + NOISE, len(lengths))
    shortest_first = lengths.argsort(kind="stable" if noise is None else None)
    edges = np.concatenate([fixed_edges(space), np.stack([tails, heads], axis=1)[shortest_first]])
    order = np.empty(size, dtype=np.int32)
    kernels.greedy(space, edges, np.full((size, 2), -1), np.arange(size), order)
    return order


def in_spatial_order(instance: Instance) -> tuple[Instance, Tour]:
    """The same cities with neighbours close together in memory, and the old number of each."""
    if not instance.has_coordinates or len(instance) <= LARGEST_TABLE:
        return instance, np.arange(len(instance))
    cities = KDTree(_geometry(instance)[1], balanced_tree=False).indices
    return Instance(instance.name, instance.rule, instance.data[cities]), cities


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


def tamed(matrix: Floats) -> Floats:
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
    if size <= MOST_CANDIDATES + 1:
        return _nearest(instance, MOST_CANDIDATES)
    # Jitter keeps the triangulation defined for points on a line, on a circle or on each other.
    flat = instance.in_unit_square() + np.random.default_rng(0).uniform(0, 1e-6, (size, 2))
    starts, linked = Delaunay(flat, qhull_options="QJ Qbb").vertex_neighbor_vertices
    cities = np.arange(size)
    tails = np.concatenate([cities.repeat(np.diff(starts)), cities.repeat(NEAREST)])
    heads = np.concatenate([linked, _nearest(instance, NEAREST).ravel()])
    tails, heads = np.divmod(np.unique(tails * size + heads), size)
    points = instance.on_unit_sphere() if instance.is_geographic else flat  # a map distorts
    by_length = np.lexsort((np.square(points[tails] - points[heads]).sum(axis=1), tails))
    tails, heads = tails[by_length], heads[by_length]
    rank = np.arange(len(tails)) - np.searchsorted(tails, tails)
    kept = rank < MOST_CANDIDATES
    near = np.full((size, MOST_CANDIDATES), -1, dtype=np.int32)
    near[tails[kept], rank[kept]] = heads[kept]
    return near


def _matrix_candidates(matrix: Floats) -> Array:
    """The nearest cities, and those that no chosen city is nearer to, which bridge clusters."""
    size = len(matrix)
    near = np.empty((size, min(MOST_CANDIDATES, size - 1)), dtype=np.int32)
    for cities in np.array_split(np.arange(size), 1 + size // 100):
        rows, left = np.arange(len(cities)), matrix[cities]
        left[rows, cities] = np.inf
        unshaded = left.copy()
        for rank in range(near.shape[1]):
            chosen = left.argmin(axis=1)
            if rank < MOST_CANDIDATES - NEAREST:
                chosen = np.where(unshaded.min(axis=1) < np.inf, unshaded.argmin(axis=1), chosen)
                unshaded[matrix[chosen] < unshaded] = np.inf
            near[cities, rank] = chosen
            left[rows, chosen] = unshaded[rows, chosen] = np.inf
    return near
