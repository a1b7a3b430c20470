"""All that your own agent or baseline needs for board games. See docs/games.md."""

from rlyard.contract import Declined, Training
from rlyard.families.games.boards.game import ILLEGAL, Game, is_over, results, signs
from rlyard.families.games.players import Player, Solver
from rlyard.families.games.scoring import curve_points
from rlyard.families.games.tasks import Task, load_tasks
from rlyard.files.faults import training_job

__all__ = [
    "ILLEGAL",
    "Declined",
    "Game",
    "Player",
    "Solver",
    "is_over",
    "results",
    "signs",
    "training_games",
    "validate",
]


def training_games(job: Training) -> list[Game]:
    """The games of games.data.train."""
    return [task.game for task in _tasks(job).values()]


def validate(solver: Solver, job: Training) -> dict[str, float]:
    """Points for `job.record`: each game's share of optimal moves in the validation positions, or
    in an unsolved game the mean result against random play."""
    return curve_points(solver, _tasks(job), job.name)


def _tasks(job: Training) -> dict[str, Task]:
    return load_tasks(training_job(job).data["generated"])
