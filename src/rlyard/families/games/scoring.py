"""Scores a solver's player in each game: in matches, on judged positions, and at its worst."""

import math
from dataclasses import replace
from statistics import fmean

from rlyard.contract import Scoring
from rlyard.families.games.boards.game import Floats, Ints
from rlyard.families.games.boards.making import make_game
from rlyard.families.games.negamax import searcher
from rlyard.families.games.players import (
    Player,
    Solver,
    indifferent,
    match,
    optimal_shares,
    worst_result,
)
from rlyard.families.games.settings import MOST_MATCHES
from rlyard.families.games.tasks import Task, load_tasks
from rlyard.learn.answers import checked_numbers
from rlyard.scoring import Attempt, score_tasks, validate_tasks

CURVE_MATCHES, CURVE_SEED = 100, 2**32  # which is no run's seed


def score(solver: Solver, job: Scoring, *, variant: str, untrained: bool) -> None:
    """The cost is that of making the player, and of its moves in the matches and the positions."""

    def measure(task: Task, attempt: Attempt) -> None:
        game, player = task.game, _checked_player(solver, task, attempt)
        rivals = {"random": indifferent, "search": searcher(game, job.evaluation.search_depth)}
        pairs = math.ceil(job.evaluation.matches / task.brevity)
        scores: dict[str, dict[str, float]] = {}
        for name, rival in rivals.items():
            for pair, result in enumerate(match(game, player, rival, pairs, job.seed)):
                scores.setdefault(f"match {pair}", {})[f"against_{name}"] = result
        if task.positions:
            shares = optimal_shares(game, player, *task.positions)
            for position, share in zip(task.positions[0], shares, strict=True):
                scores[str(position)] = {"optimal_moves": share}
        seconds = attempt.stopwatch.seconds  # what follows is a proof, and not play
        if game.rules["solve"] and task.brevity == 1:
            scores["exact"] = {
                "worst_as_first": worst_result(game, player, 1),
                "worst_as_second": worst_result(game, player, -1),
            }
        attempt.record(scores, cpu_seconds=seconds)

    tasks = load_tasks(job.data["generated"])
    score_tasks(job, tasks, measure, variant=variant, untrained=untrained, warm_up=_one_match)


def curve_points(solver: Solver, tasks: dict[str, Task], method: str) -> dict[str, float]:
    """Each game's share of optimal moves, or in an unsolved one the result against random play."""

    def measure(task: Task, attempt: Attempt) -> None:
        game, player = task.game, _checked_player(solver, task, attempt)
        if task.positions:
            point = {"optimal_moves": fmean(optimal_shares(game, player, *task.positions))}
        else:
            results = match(game, player, indifferent, CURVE_MATCHES, CURVE_SEED)
            point = {"against_random": fmean(results)}
        attempt.record({"mean": point})

    return {
        f"{name}/{curve}": value
        for name, scores in validate_tasks("games", method, tasks, measure).items()
        for curve, value in scores["mean"].items()
    }


def _one_match(task: Task) -> Task:
    return replace(task, positions=None, brevity=MOST_MATCHES)


def _checked_player(solver: Solver, task: Task, attempt: Attempt) -> Player:
    """Makes the solver's player. It gets a game and positions of its own, and so alters none."""
    player = attempt.ask("", solver, make_game(task.game.rules, task.game.name))

    def rate(positions: Ints) -> Floats:
        ratings = attempt.ask("", player, positions.copy())
        with attempt.solving():
            return checked_numbers(ratings, (len(positions), len(task.game.moves)), "ratings")

    return rate
