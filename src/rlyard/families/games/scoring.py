"""Scores a player on one game."""

import math
from typing import Any

from rlyard.contract import Scoring
from rlyard.families.games.boards.game import Floats, Ints
from rlyard.families.games.negamax import searcher
from rlyard.families.games.players import Player, indifferent, match, optimal_shares, worst_result
from rlyard.families.games.tasks import Task
from rlyard.scoring import Stopwatch

BRIEF_SHARE = 0.2  # of the matches


def score(
    job: Scoring, task: Task, player: Player, seconds: float = 0, untrained: bool = False
) -> None:
    """The cost is `seconds` and the player's own thinking on the positions and in the matches."""

    clock = Stopwatch()

    def timed(positions: Ints) -> Floats:
        with clock:
            return player(positions)

    game, scores = task.game, dict[str, dict[str, Any]]()
    rivals = {"random": indifferent, "search": searcher(game, job.evaluation.search_depth)}
    matches = math.ceil(job.evaluation.matches * (BRIEF_SHARE if task.is_brief else 1))
    for name, rival in rivals.items():
        for pair, result in enumerate(match(game, timed, rival, matches, job.seed)):
            scores.setdefault(f"match {pair}", {})[f"against_{name}"] = result
    if task.positions:
        shares = optimal_shares(game, timed, *task.positions)
        scores |= {
            str(position): {"optimal_moves": share}
            for position, share in zip(task.positions[0], shares, strict=True)
        }
    if task.rules["solve"] and not task.is_brief:
        scores["exact"] = {
            "worst_as_first": worst_result(game, player, 1),
            "worst_as_second": worst_result(game, player, -1),
        }
    job.record(task.name, scores, cpu_seconds=seconds + clock.seconds, untrained=untrained)
