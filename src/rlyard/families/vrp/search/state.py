"""Sets up a search from its first routes, and reads its best ones back."""

import math

import numpy as np

from rlyard.families.vrp.problem.instance import Floats, Routes
from rlyard.families.vrp.search import kernels, layout
from rlyard.families.vrp.search.lanes import WIDTH
from rlyard.families.vrp.search.layout import FULL, Space, State

USUAL_WORK = 200_000  # for each customer: the budget at which the fact `budget` is 0


def first_state(space: Space, routes: Routes, vehicles: int | None, seed: int) -> State:
    """Where the routes outnumber the vehicles, the lightest are left unassigned."""
    size, demands = len(space.places) - 2, space.places["demand"]
    routes = sorted(routes, key=lambda route: (-demands[route].sum(), -len(route)))
    left_out = size - sum(map(len, routes))
    slots = min(size, len(routes) * 5 // 4 + left_out + 16, size if vehicles is None else vehicles)
    routes = routes[:slots]
    fitting = int(np.searchsorted(np.sort(demands[1:-1]).cumsum(), FULL, side="right"))
    longest = max(max(map(len, routes), default=0), size // max(slots, 1))
    width = min(2 * fitting, 4 * longest + 64 + left_out, size)  # a swap of tails needs two routes'

    def indices(count: int, value: int = 0) -> layout.Array:
        return np.full(count, value, np.uint32)

    generator = np.random.default_rng(seed)
    state = State(
        run=np.zeros(1, layout.RUN),
        settings=np.zeros(1, layout.SETTINGS),
        visits=np.zeros(size + 2, layout.VISIT),
        route_of=indices(size + 2, slots),
        routes=np.zeros(slots, layout.ROUTE),
        rows=_aligned((2 * slots, len(layout.Row._fields), (width // WIDTH + 3) * WIDTH)),
        room=np.full(slots + WIDTH, -1, np.float32),
        offered=np.zeros(slots + 1, np.int64),
        free=np.arange(slots, dtype=np.uint32)[::-1].copy(),
        unassigned=indices(size),
        best=np.zeros((slots, width + 1), np.int32),
        unsaved=indices(slots),
        cuts=np.zeros(layout.MOST_STRINGS, layout.CUT),
        touched=indices(slots),
        removed=indices(layout.MOST_REMOVED),
        ordered=indices(layout.MOST_REMOVED),
        keys=np.zeros(layout.MOST_REMOVED + WIDTH, np.float32),
        dropped=indices(layout.MOST_REMOVED),
        candidates=indices(slots + space.near.shape[1]),
        noise=generator.random(layout.NOISE + WIDTH + 1, np.float32),
    )
    state.routes["row"] = 2 * np.arange(slots)
    state.rows[::2, 0, 1] = size + 1
    for number, route in enumerate(routes):
        state.rows[2 * number, 0, 1 : len(route) + 2] = [*route, size + 1]
        state.best[number, : len(route) + 1] = [len(route), *route]
    state.routes["size"] = state.best[:, 0]
    kernels.adopt(space, state)
    missing = np.flatnonzero(state.route_of[1:-1] == slots) + 1
    state.unassigned[: len(missing)] = missing
    run = state.run
    run["unassigned"] = run["best_unassigned"] = len(missing)
    run["free"], run["width"], run["last_change"] = slots - len(routes), width, 1
    run["random"] = generator.integers(2**63)
    _set_typical_leg(space, state, routes)
    return state


def best_routes(state: State) -> Routes:
    return [row[1 : row[0] + 1].tolist() for row in state.best if row[0]]


def facts_of(space: Space, routes: Routes, work: float) -> Floats:
    """What a policy is told, in the order of policy.FACTS. Each is within 1.5 of 0."""
    size, demands = len(space.places) - 2, space.places["demand"][1:-1]
    used = max(len(routes), 1)
    timed = bool(space.geometry["timed"][0])
    reach, spacing = (np.median(space.places[n][1:-1]) + 1e-9 for n in ("from_depot", "isolation"))
    measures = [
        math.log(size / used / 10) / 0.8,
        _budget_measure(work / size),
        (demands.std() / space.geometry["mean_demand"][0] - 0.5) / 0.5,
        (min(demands.sum() / used, 1) - (0.7 if timed else 0.95)) / (0.25 if timed else 0.05),
        math.log(reach / spacing / 20) / 0.7,
    ]
    return np.array([not timed, timed, *map(_bounded, measures)])


def budget_fact(work_a_customer: float) -> float:
    return _bounded(_budget_measure(work_a_customer))


def _budget_measure(work_a_customer: float) -> float:
    return math.log(max(work_a_customer, 1) / USUAL_WORK) / 1.5


def _bounded(measure: float) -> float:
    return 1.5 * math.tanh(measure / 1.5)


def _set_typical_leg(space: Space, state: State, routes: Routes) -> None:
    """The mean leg between customers, of which a few huge ones must not decide."""
    legs = [state.rows[2 * number, 3, 1 : len(route)] for number, route in enumerate(routes)]
    lengths = np.concatenate([np.zeros(0), *legs])
    if not (lengths > 0).any():
        lengths = space.places["isolation"].astype(float)
    positive = lengths[lengths > 0]
    leg = np.minimum(positive, 20 * np.median(positive)).mean() if len(positive) else 1.0
    space.geometry["leg"] = space.geometry["leg_time"] = leg
    if space.geometry["has_durations"][0]:
        times = np.concatenate([[0], *(space.durations[route[:-1], route[1:]] for route in routes)])
        space.geometry["leg_time"] = times.mean() or 1.0


def _aligned(shape: tuple[int, ...]) -> layout.Array:
    """Zeros that begin on a cache line."""
    padded = np.zeros(math.prod(shape) + WIDTH, np.float32)
    first = -padded.ctypes.data // padded.itemsize % WIDTH
    return padded[first : first + math.prod(shape)].reshape(shape)
