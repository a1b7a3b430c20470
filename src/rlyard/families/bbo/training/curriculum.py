"""Which problems an agent trains and is validated on."""

import numpy as np
from numpy.typing import NDArray

from rlyard.contract import InputError
from rlyard.families.bbo.neural.agent import Agent
from rlyard.families.bbo.problems.batch import Problem
from rlyard.families.bbo.problems.catalogue import Function


class Curriculum:
    CHECKPOINTED = ("rng", "_waiting", "_bests")

    def __init__(self, agent: Agent, name: str, functions: list[Function], seed: int) -> None:
        tasks = list(dict.fromkeys(function.task for function in functions))
        if unknown := [task for task in agent.trains_on if task not in tasks]:
            raise InputError(
                f"params.yaml: bbo.agents.{name}.trains_on: bbo.data.train has no task"
                f" {unknown[0]}; it has {', '.join(tasks)}"
            )
        self.agent, self.rng = agent, np.random.default_rng(seed)
        self.functions = [function for function in functions if function.task in agent.trains_on]
        self._waiting: list[int] = []
        self._bests: list[float | None] = [None] * len(self.functions)

    def resumed(self) -> None:
        for place, cost in enumerate(self._bests):
            if cost is not None:
                self.note_best(place, cost)

    def draw(self) -> tuple[list[Problem], NDArray[np.int64]]:
        """A batch of one dimension and budget, and each problem's place in `functions`.

        The functions come round in shuffled order, so that none is left out for long.
        """
        places: list[int] = []
        while len(places) < self.agent.functions:
            fitting = (p for p in self._waiting if not places or self._alike(p, places[0]))
            if (place := next(fitting, None)) is None:
                self._waiting += self.rng.permutation(len(self.functions)).tolist()
            else:
                self._waiting.remove(place)
                places.append(place)
        repeated = np.repeat(sorted(places), self.agent.episodes)
        problems = [
            Problem(function, function.instances[self.rng.integers(len(function.instances))])
            for function in (self.functions[place] for place in repeated)
        ]
        return problems, repeated

    def note_best(self, place: int, cost: float) -> None:
        """Where no optimum is known, errors are measured from the best value seen so far."""
        function = self.functions[place]
        if function.own and not function.knows_optimum and cost < function.own.reference:
            self._bests[place] = cost
            own = function.own.model_copy(update={"reference": cost})
            self.functions[place] = function.model_copy(update={"own": own})

    def validation(self) -> list[Problem]:
        """The functions share the validation instances, but each has at least one."""
        return [
            Problem(function, instance)
            for function in self.functions
            for instance in function.validation_instances[:: len(self.functions)]
        ]

    def _alike(self, place: int, other: int) -> bool:
        first, second = self.functions[place], self.functions[other]
        return (first.dimension, first.budget) == (second.dimension, second.budget)
