"""Says in words who won, or that the data cannot tell."""

from collections.abc import Sequence
from typing import Any

from rlyard.report.scoreboard import NOISE, POOLED, UNTRAINED, Comparison, Scoreboard

_VERBS = {
    "better": "beats",
    "worse": "loses to",
    "equal": "equals",
    "undecided": "cannot be told apart from",
}
_VERDICTS = {
    "better": "The agent wins",
    "worse": "The classical method wins",
    "equal": "They score the same",
    "undecided": "The data cannot tell",
}


def judged_tasks(board: Scoreboard) -> list[str]:
    """The pooled task if there is one, and otherwise each task."""
    return [POOLED] if POOLED in board.tasks() else board.tasks()


def agent_verdicts(board: Scoreboard, agent: str) -> list[str]:
    """One sentence for each way in which the agent was run."""
    tasks, sentences = judged_tasks(board), []
    for task in tasks:
        for method in board.trained:
            comparisons = board.comparisons(task, method)
            if method.split("/")[0] == agent and comparisons:
                place = f"On {task}, " if len(tasks) > 1 else ""
                sentences.append(f"{place}{method} {_outcomes(comparisons)}.")
    return sentences


def headlines(board: Scoreboard) -> list[dict[str, Any]]:
    """The best agent against the best classical method."""
    rows = []
    for task in judged_tasks(board):
        agent, classical = board.best(task, board.trained), board.best(task, board.baselines)
        if agent and classical:
            outcome = _outcome(board.compare(task, agent, classical))
            rows.append(
                {
                    "task": task,
                    "agent": _entrant(board, task, agent),
                    "classical": _entrant(board, task, classical),
                    "verdict": _VERDICTS[outcome],
                }
            )
    return rows


def overview(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """A family's headlines by verdict, the commonest first."""
    groups = [[row for row in rows if row["verdict"] == verdict] for verdict in _VERDICTS.values()]
    return [
        {"verdict": group[0]["verdict"], "tasks": [row["task"] for row in group]}
        for group in sorted(filter(None, groups), key=len, reverse=True)
    ]


def _outcome(comparison: Comparison) -> str:
    """Two methods that both reach an optimum leave no doubt, only no difference."""
    is_tie = max(map(abs, comparison.difference)) <= NOISE
    return "equal" if is_tie else comparison.outcome


def _entrant(board: Scoreboard, task: str, method: str) -> dict[str, Any]:
    return {
        "method": method,
        "interval": board.interval(task, method),
        "cpu_seconds": board.cpu_seconds(task, method),
    }


def _outcomes(comparisons: Sequence[Comparison]) -> str:
    clauses = []
    for outcome, verb in _VERBS.items():
        rivals = [
            "its untrained self" if comparison.rival.endswith(UNTRAINED) else comparison.rival
            for comparison in comparisons
            if _outcome(comparison) == outcome
        ]
        if rivals:
            *first, last = rivals
            clauses.append(f"{verb} {', '.join(first)}{' and ' if first else ''}{last}")
    return "; it ".join(clauses)
