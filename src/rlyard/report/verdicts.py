"""Says in words whether learning helped and who won, or that the data cannot tell."""

from collections.abc import Collection, Sequence
from typing import Any

from rlyard.report.comparisons import UNTRAINED, Comparison
from rlyard.report.scoreboard import Scoreboard, agent_of

_VERBS = {
    "better": "beats",
    "worse": "loses to",
    "equal": "equals",
    "undecided": "cannot be told apart from",
}
_AGAINST_CLASSICAL = {
    "better": "The agent wins",
    "worse": "The classical method wins",
    "equal": "They score the same",
    "undecided": "The data cannot tell",
}
_OF_LEARNING = {  # the first of these that any control gives
    "worse": "No, it does worse",
    "equal": "No, it scores the same",
    "undecided": "The data cannot tell",
    "better": "Yes",
}


def agent_verdicts(board: Scoreboard, agent: str) -> list[str]:
    """One sentence for each way in which the agent was run."""
    tasks, sentences = board.judged_by(), []
    for task, metric in tasks.items():
        for method in (method for method in board.methods if agent_of(method) == agent):
            rows = [
                row for key, row in board.comparisons.items() if key[:3] == (task, metric, method)
            ]
            if rows:
                place = f"On {_label(board, task, metric)}, " if len(tasks) > 1 else ""
                sentences.append(f"{place}{method} {_outcomes(rows)}.")
    return sentences


def headlines(board: Scoreboard, chance: Collection[str] = ()) -> list[dict[str, Any]]:
    """For each task's best agent: did learning help, and does it beat the best classical method?"""
    rows = []
    for task, metric in board.judged_by().items():
        agent, is_flattered = board.best_agent(task, metric)
        classical = board.best(task, board.baselines, metric)
        if agent is None:
            continue
        found = (board.comparison(task, agent, rival, metric) for rival in board.controls(agent))
        contest = board.comparison(task, agent, classical, metric) if classical else None
        verdict = _AGAINST_CLASSICAL[contest.verdict] if contest else "None ran this task"
        advice = contest.advice if contest else ""
        rivals = (name for name in board.methods_on(task, metric) if name in board.baselines)
        if contest and all(agent_of(name) in chance for name in rivals):
            verdict, advice = "Only chance ran this task", f"It {_outcomes([contest])}."
        rows.append(
            {
                "task": _label(board, task, metric),
                "agent": _entrant(board, task, agent, metric),
                "chosen_on_test": is_flattered,
                "learning": _learning([row for row in found if row]),
                "classical": _entrant(board, task, classical, metric) if classical else None,
                "verdict": verdict,
                "advice": advice,
            }
        )
    return rows


def overview(rows: Sequence[dict[str, Any]], question: str = "classical") -> list[dict[str, Any]]:
    """A family's headlines by their answer to one of the two questions, the commonest first."""
    groups: dict[str, list[str]] = {}
    for row in rows:
        answer = row["learning"] if question == "learning" else row
        groups.setdefault(answer["verdict"], []).append(row["task"])
    ordered = sorted(groups.items(), key=lambda group: -len(group[1]))
    return [{"verdict": verdict, "tasks": tasks} for verdict, tasks in ordered]


def _learning(rows: Sequence[Comparison]) -> dict[str, str]:
    for verdict, words in _OF_LEARNING.items():
        if deciding := [row for row in rows if row.verdict == verdict]:
            return {"verdict": words, "why": f"It {_outcomes(rows)}.", "advice": deciding[0].advice}
    return {"verdict": "It has no control", "why": "No untrained self was scored.", "advice": ""}


def _label(board: Scoreboard, task: str, metric: str) -> str:
    return task if metric == board.main_metric else f"{task} ({metric})"


def _entrant(board: Scoreboard, task: str, method: str, metric: str) -> dict[str, Any]:
    return {
        "method": method,
        "interval": board.interval(task, method, metric),
        "cpu_seconds": board.cpu_seconds(task, method, metric),
    }


def _outcomes(rows: Sequence[Comparison]) -> str:
    clauses = []
    for verdict, verb in _VERBS.items():
        rivals = [
            "its untrained self" if row.rival == row.method + UNTRAINED else row.rival
            for row in rows
            if row.verdict == verdict
        ]
        if rivals:
            *first, last = rivals
            clauses.append(f"{verb} {', '.join(first)}{' and ' if first else ''}{last}")
    return "; it ".join(clauses)
