"""The settings, the solver and the check of `init_from` that agents with one network share."""

from pydantic import Field, PositiveInt

from rlyard.contract import InputError, Scoring, Weights
from rlyard.families.control.abilities import DISCRETE_ACTIONS
from rlyard.families.control.neural.network import PLAIN_HEAD, build_network, greedy
from rlyard.families.control.stored import stored_solver, untrained_tasks
from rlyard.families.control.views import Policy, Solver, TaskView
from rlyard.learn.parts import PartedSettings, split_parts


class NeuralSettings(PartedSettings):
    steps: int = Field(ge=0)
    """Training steps on each task."""
    lanes: int = Field(16, ge=1, le=4096)
    """Environments that run side by side."""
    hidden: list[PositiveInt] = Field([64, 64])
    """The widths of the network's layers."""
    validations: int = Field(10, ge=1)
    """Points on the learning curve. The best one's weights are kept."""
    stop_at: float | None = None
    """A validation return that ends training, or null."""


def network_solver(settings: NeuralSettings, weights: Weights | None, job: Scoring) -> Solver:
    if weights is not None:
        return stored_solver(weights, job)
    names = untrained_tasks(settings, DISCRETE_ACTIONS, job)

    def untrained(task: TaskView) -> Policy | None:
        if task.name not in names:
            return None
        own = settings.for_task(task.name)
        return greedy(build_network(task, own.hidden, job.seed, {}, _duels(own)).to(job.device))

    return untrained


def check_network_start(settings: NeuralSettings, weights: Weights) -> None:
    for name, part in split_parts(weights).items():
        is_network, own = "hidden" in part, settings.for_task(name)
        if name in (settings.tasks or ()) and not is_network:
            raise InputError(f"its part for {name} is not a network")
        if not is_network or name not in (settings.tasks or [name]):
            continue
        if (widths := part["hidden"].tolist()) != own.hidden:
            raise InputError(f"its part for {name} is another network: hidden is {widths}")
        if (duels := PLAIN_HEAD not in part) != _duels(own):
            cause = f"duelling is {str(duels).lower()}"
            raise InputError(f"its part for {name} is another network: {cause}")


def _duels(settings: NeuralSettings) -> bool:
    return getattr(settings, "duelling", True)
