"""Walks a solver's policy through each room's episodes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from rlyard.contract import Scoring
from rlyard.families.transfer.generate import Episodes, load
from rlyard.families.transfer.rooms import MOVES, Policy, Rooms, Solver
from rlyard.learn.answers import checked_choices, is_agents_test
from rlyard.scoring import Attempt, score_tasks, validate_tasks

CURVE_STEPS = 300  # on a learning curve, an episode that takes longer counts as a failure


@dataclass(frozen=True)
class Informed:
    """A baseline that is told what no agent may know: the map, and the places of the keys."""

    given_rooms: Callable[[Rooms], Policy]


def score(solver: Solver | Informed, job: Scoring, *, variant: str, untrained: bool) -> None:
    score_tasks(
        job,
        {f"keys_{room}": episodes for room, episodes in load(job.data["generated"]).items()},
        partial(_walk, solver),
        variant=variant,
        untrained=untrained,
        warm_up=lambda episodes: Episodes(episodes.keys[:1], episodes.shortest[:1], most_steps=1),
        examples="paths.json" if is_agents_test(job) else "",
    )


def curve_points(solver: Solver, rooms: Mapping[int, Episodes], method: str) -> dict[str, float]:
    """Each room's efficiency: the shortest path over the steps taken, and 0 for a failure."""
    tasks = {f"keys_{room}": rooms[room]._replace(most_steps=CURVE_STEPS) for room in rooms}
    taken = validate_tasks("transfer", method, tasks, partial(_walk, solver))
    return {
        f"{name}/efficiency": fmean(
            1 / (1 + walk["detour"]) if walk["reached"] else 0 for walk in walks.values()
        )
        for name, walks in taken.items()
    }


def _walk(solver: Solver | Informed, episodes: Episodes, attempt: Attempt) -> None:
    rooms = Rooms(episodes.keys)
    if isinstance(solver, Informed):
        policy = attempt.ask("", solver.given_rooms, Rooms(episodes.keys))
    else:
        policy = attempt.ask("", solver, rooms.count)
    trail = [rooms.start]  # of the first episode
    with attempt.solving():
        while rooms.running.any() and len(trail) <= (episodes.most_steps or rooms.limit):
            seen = rooms.observe()
            with attempt.stopwatch:
                moves = policy(seen)
            rooms.step(checked_choices(moves, (len(seen),), len(MOVES), "moves"))
            trail.append(int(rooms.cells[0]))
    attempt.example = trail[: rooms.ages[0] + 1]
    attempt.record(
        {
            str(k): {"detour": steps / episodes.shortest[k] - 1, "steps": steps, "reached": reached}
            for k, (steps, reached) in enumerate(zip(rooms.ages, rooms.reached, strict=True))
        }
    )
