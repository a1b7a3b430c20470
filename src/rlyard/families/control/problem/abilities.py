"""Which tasks a kind of agent takes, and its training on each of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gymnasium.spaces import Discrete

from rlyard.contract import InputError, Scoring, Training, Weights
from rlyard.families.control.problem.probing import first_env
from rlyard.families.control.problem.tasks import load_tasks
from rlyard.families.control.settings import DataSettings
from rlyard.files.scripts import run_script
from rlyard.learn.parts import PartedSettings, join_part, split_parts


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """A task is given as a `Task` or as its environment."""

    tabular: bool = False
    any_actions: bool = False

    def chosen(self, settings: PartedSettings, tasks: Mapping[str, Any]) -> list[str]:
        """The tasks that the settings list, or else all that suit the agent."""
        suitability = {name: self._suits(task) for name, task in tasks.items()}
        if not settings.tasks and not any(suitability.values()):
            causes = (
                f"{name} {self._obstacle(task) or 'is left to tables unless `tasks` lists it'}"
                for name, task in tasks.items()
            )
            cure = "remove it, or add one"
            raise InputError(
                f"params.yaml: no task suits {settings.kind} ({'; '.join(causes)}); {cure}"
            )
        names = settings.chosen(suitability)
        for name in names:
            if obstacle := self._obstacle(tasks[name]):
                raise InputError(f"params.yaml: `tasks` of {settings.kind}: {name} {obstacle}")
        return names

    def takes(self, settings: PartedSettings, name: str, task: Any) -> bool:
        if settings.tasks:
            return name in settings.tasks and self._obstacle(task) is None
        return self._suits(task)

    def check_data(self, settings: PartedSettings, data: DataSettings) -> None:
        """Refuses, before any work, a task that the agent could not train on."""
        run_script(Path(data.own_file))
        envs = {name: first_env("train", name, rules)[1] for name, rules in data.tasks.items()}
        try:
            self.chosen(settings, envs)
        except InputError as error:  # the study puts the file and the agent's key in front
            raise InputError(str(error).removeprefix("params.yaml: ")) from None

    def _suits(self, task: Any) -> bool:
        """A network leaves to the tables what they can take."""
        is_for_tables = TABULAR._obstacle(task) is None
        return is_for_tables == self.tabular and self._obstacle(task) is None

    def _obstacle(self, task: Any) -> str | None:
        seen, moves = getattr(task, "example", task).get_wrapper_attr("declared_spaces")
        if not (self.any_actions or isinstance(task.action_space, Discrete)):
            return f"has actions in {moves}, and the agent takes only one Discrete choice"
        if self.tabular and not isinstance(task.observation_space, Discrete):
            return f"has observations in {seen}: too many states for a table, or not Discrete"
        return None


TABULAR = Abilities(tabular=True)
DISCRETE_ACTIONS = Abilities()
ANY_ACTIONS = Abilities(any_actions=True)


def learn_each(
    settings: PartedSettings, job: Training, learn: Callable[..., Weights], abilities: Abilities
) -> Weights:
    """Calls learn(settings, task, start, job) for each of the agent's tasks. `start` is the
    task's part of `init_from`, or empty."""
    tasks, starts = load_tasks(job.data["generated"]), split_parts(job.initial_weights)
    weights: Weights = {}
    for name in abilities.chosen(settings, tasks):
        part = learn(settings.for_task(name), tasks[name], starts.get(name, {}), job)
        weights |= join_part(name, part, tasks[name].rules.model_dump())
    return weights


def untrained_tasks(settings: PartedSettings, abilities: Abilities, job: Scoring) -> list[str]:
    """The test tasks that the agent would have trained on, had they been in the train split."""
    tasks = load_tasks(job.data["generated"])
    return [name for name, task in tasks.items() if abilities.takes(settings, name, task)]
