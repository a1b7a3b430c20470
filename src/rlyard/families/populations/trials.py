"""Tries a policy: a species in a fresh world, beside founders of the other, or the hive's bees."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import InvalidAnswer
from rlyard.families.populations import DataSettings, bees
from rlyard.families.populations.life.controllers import Reflex, founders, of_genomes
from rlyard.families.populations.life.physics import GAIN, Floats
from rlyard.families.populations.life.world import SPECIES, World
from rlyard.learn.answers import checked_choices, checked_numbers
from rlyard.scoring import Attempt, validate_tasks

# From the numbers of some creatures or bees, and a row of senses for each, to their actions.
Policy = Callable[[NDArray[np.int64], NDArray[Any]], Any]
Solver = Callable[[str], Policy]  # from a task's name; it is called for each world
TASKS = (*SPECIES, "bees")


def measure(solver: Solver, data: DataSettings, task: str, attempt: Attempt) -> None:
    """Records the gain in each of the split's worlds, or of each bee."""
    if task == "bees":
        pay, states = bees.fly(checked_policy(solver, task, attempt), data.bees)
        attempt.example = states.tolist()
        gains = pay.tolist()
    else:
        gains = [
            trial(data, task, checked_policy(solver, task, attempt, str(k)), [data.seed, k])
            for k in attempt.progress(range(data.worlds))
        ]
    attempt.record({str(k): {"gain": gain} for k, gain in enumerate(gains)})


def curve_points(
    solver: Solver, data: DataSettings, method: str, tasks: Sequence[str] = TASKS
) -> dict[str, float]:
    """The mean gain in each task."""
    taken = validate_tasks(
        "populations",
        method,
        {task: task for task in tasks},
        lambda task, attempt: measure(solver, data, task, attempt),
    )
    return {
        f"{task}/gain": fmean(score["gain"] for score in scores.values())
        for task, scores in taken.items()
    }


def trial(data: DataSettings, species: str, policy: Policy, seed: Sequence[int]) -> float:
    """The creatures' mean change in energy, up to their death or the end. Nothing is born."""
    world, kind = World(data.world, np.random.default_rng(seed)), SPECIES[species]
    others = of_genomes(Reflex(), founders(len(world.bodies), Reflex.genes, world.rng))
    steering = {k: policy if k == kind else others for k in SPECIES.values()}
    rows, gains = world.rows_of(kind), np.zeros(len(world.bodies))
    for _ in range(data.ticks):
        living = world.rows_of(kind)
        world.bodies[:, GAIN] = 0
        world.tick(steering)
        gains[living] += world.bodies[living, GAIN]
    return float(gains[rows].mean())


def checked_policy(solver: Solver, task: str, attempt: Attempt, instance: str = "") -> Policy:
    """Makes the solver's policy, and times and checks each of its answers."""
    policy = attempt.ask(instance, solver, task)

    def act(members: NDArray[np.int64], senses: NDArray[Any]) -> NDArray[Any]:
        copied = members.copy()
        with attempt.solving(instance):
            with attempt.stopwatch:
                answer = policy(copied, senses)
            return checked_actions(answer, task, len(members))

    return act


def checked_actions(answer: Any, task: str, count: int) -> NDArray[Any]:
    if task == "bees":
        return checked_choices(answer, (count,), len(bees.ACTIONS), "moves")
    actions: Floats = checked_numbers(answer, (count, 2), "turns and speeds")
    if np.isinf(actions).any():
        raise InvalidAnswer("returned an infinite turn or speed")
    return actions
