"""Says in words who won, or that the data cannot tell."""

from collections.abc import Sequence
from typing import Any

from rlyard.report.scoreboard import NOISE, UNTRAINED, Comparison, Scoreboard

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


def agent_verdicts(board: Scoreboard, agent: str) -> list[str]:
    """One sentence for each way in which the agent was run."""
    tasks, sentences = board.judged_by(), []
    for task, metric in tasks.items():
        for method in board.trained:
            comparisons = board.comparisons(task, method, metric)
            if method.split("/")[0] == agent and comparisons:
                place = f"On {_label(board, task, metric)}, " if len(tasks) > 1 else ""
                sentences.append(f"{place}{method} {_outcomes(comparisons)}.")
    return sentences


def headlines(board: Scoreboard) -> list[dict[str, Any]]:
    """The best agent against the best classical method."""
    rows = []
    for task, metric in board.judged_by().items():
        agent, classical = (board.best(task, m, metric) for m in (board.trained, board.baselines))
        if agent and classical:
            outcome = _outcome(board.compare(task, agent, classical, metric))
            rows.append(
                {
                    "task": _label(board, task, metric),
                    "agent": _entrant(board, task, agent, metric),
                    "classical": _entrant(board, task, classical, metric),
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


def _label(board: Scoreboard, task: str, metric: str) -> str:
    return task if metric == board.main_metric else f"{task} ({metric})"


def _entrant(board: Scoreboard, task: str, method: str, metric: str) -> dict[str, Any]:
    return {
        "method": method,
        "interval": board.interval(task, method, metric),
        "cpu_seconds": board.cpu_seconds(task, method, metric),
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
