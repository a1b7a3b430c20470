"""Scores a solver on each species and on the bees, and films an agent's example."""

from functools import partial

from rlyard.contract import Scoring
from rlyard.families.populations.films import film_bees, film_life
from rlyard.families.populations.generate import load
from rlyard.families.populations.life.world import SPECIES
from rlyard.families.populations.trials import TASKS, Solver, checked_policy, measure
from rlyard.learn.answers import is_agents_test
from rlyard.scoring import score_tasks


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    data = load(job.data["generated"])
    tasks = {task: task for task in TASKS}
    taken = score_tasks(
        job, tasks, partial(measure, solver, data), variant=variant, untrained=untrained
    )
    if untrained or not is_agents_test(job):
        return
    film = job.out / "example.gif"
    film.touch()  # DVC expects the file even if the agent declines every task
    if film.stat().st_size:  # an earlier variant's
        return
    policies = {
        name: checked_policy(solver, name, taken[name]) for name in SPECIES if name in taken
    }
    if policies:
        film_life(film, data.world, policies)
    elif "bees" in taken:
        film_bees(film, taken["bees"].example)
