"""Puts the answers to the questions, and the exploratory comparisons, into words and pictures."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rlyard.report.comparisons import UNTRAINED, Comparison
from rlyard.report.looks import INSTANCES_FOR_IDENTICAL, LEVELS
from rlyard.report.markup import number
from rlyard.report.questions import CONTROL, EQUAL_COST, STANDARD
from rlyard.report.scoreboard import Scoreboard, agent_of
from rlyard.report.statistics import LEAST_SEEDS

Row = dict[str, Any]
_ASKED = {
    "learned": "Did it learn?",
    CONTROL: "Was learning needed?",
    "classical": "Does it beat the classical method?",
}
_ANSWERS = {
    "learned": {"better": "It learned", "worse": "It got worse", "same": "No gain that matters"},
    CONTROL: {"better": "Learning helps", "worse": "Its control is better"},
    "classical": {"better": "The agent is better", "worse": "Classical is better"},
}
_PLAINLY = {
    "better": "Better",
    "worse": "Worse",
    "same": "The same",
    "identical": "Identical",
    "open": "Open",
}
_VERBS = {
    "better": "beats",
    "worse": "loses to",
    "equal": "equals",
    "undecided": "cannot be told apart from",
}
_MOST_MARGINS = 60  # from the middle of a picture to its edge


def worded(row: Row) -> Row:
    """Adds to an answer all that is said of it."""
    answer = _ANSWERS.get(row["question"], {}).get(row["verdict"], _PLAINLY[row["verdict"]])
    if _is_walkover(row):
        answer = "Only chance ran this task"
    sentences = [_finding(row), _next_step(row), _caveats(row)]
    return row | {
        "asked": _ASKED.get(row["question"], f"{row['question']}:"),
        "answer": answer,
        "why": " ".join(filter(None, sentences)),
        "pays_off": _pays_off(row) if "pay_off" in row else "",
        "picture": _picture(row),
    }


def opening(rows: Sequence[Row]) -> str:
    """The sentence that answers the report's title."""
    learned = [row["verdict"] for row in rows if row["question"] == "learned"]
    found = Counter(
        r["verdict"] for r in rows if r["question"] == "classical" and not _is_walkover(r)
    )
    counts = {
        "beat the classical method": found["better"],
        "match it": found["same"] + found["identical"],
        "lose to it": found["worse"],
    }
    clauses = [f"{verb} on {n or 'none'}" for verb, n in counts.items() if n or "beat" in verb]
    tasks = f"{learned.count('better')} of {_counted(len(learned), 'task')}"
    start = f"the agents learned on {tasks}; they" if learned else "the agents"
    if not found:
        return f"No classical method ran; {start.removesuffix('; they')}." if learned else ""
    if found["better"]:
        lead = "Yes" if found["better"] == found.total() else "Sometimes"
    else:
        lead = "Not known yet" if 2 * found["open"] > found.total() else "No"
    rest = f", with {found['open']} still open" if found["open"] else ""
    return f"{lead}: {start} {_listed(clauses)}{rest}."


def overview(rows: Sequence[Row]) -> Row:
    """A family's line on the first screen."""
    learned = [row for row in rows if row["question"] == "learned"]
    contests = [row for row in rows if row["question"] == "classical"]
    learning = f"On {sum(row['verdict'] == 'better' for row in learned)} of {len(learned)} tasks"
    if len(learned) == 1:
        after, before = map(number, learned[0]["means"])
        learning = f"{learned[0]['answer']}: {before} \N{RIGHTWARDS ARROW} {after}"
    answers = Counter(row["answer"] for row in contests).most_common()
    verdict = "; ".join(f"{answer.lower()} on {n}" for answer, n in answers).capitalize()
    repaid = sum(row["pay_off"]["solves"] is not None for row in contests)
    pays_off = f"On {repaid} of {len(contests)} tasks" if repaid else "Never"
    if not repaid and any(row["pays_off"] != "Never" for row in contests):
        is_trade = all(row["verdict"] == "worse" for row in contests if row["pays_off"] != "Never")
        pays_off = "Only as a trade" if is_trade else "Not shown"
    if len(contests) == 1:
        verdict, pays_off = contests[0]["answer"], contests[0]["pays_off"]
    return {
        "learning": learning if learned else "",
        "contests": contests,
        "verdict": verdict,
        "pays_off": pays_off if contests else "",
    }


def own_pairs(board: Scoreboard) -> list[Row]:
    """The comparisons that params ask for, on the tasks that have verdicts."""
    return [
        row._asdict()
        for task, metric in board.judged_by().items()
        for method, rival in board.further_pairs
        if (row := board.comparison(task, method, rival, metric))
    ]


def is_own(row: Row) -> bool:
    return row["question"] not in STANDARD


def agent_verdicts(board: Scoreboard, agent: str) -> list[str]:
    """One sentence for each way in which the agent was run."""
    tasks, sentences = board.judged_by(), []
    for task, metric in tasks.items():
        label = task if metric == board.main_metric else f"{task} ({metric})"
        for method in (method for method in board.methods if agent_of(method) == agent):
            rows = [
                row for key, row in board.comparisons.items() if key[:3] == (task, metric, method)
            ]
            if rows:
                place = f"On {label}, " if len(tasks) > 1 else ""
                sentences.append(f"{place}{method} {_outcomes(rows)}.")
    return sentences


def _is_walkover(row: Row) -> bool:
    return bool(row["question"] == "classical" and row["against_chance"])


def _gains(row: Row) -> list[float]:
    """The interval's worse end, the difference, and its better end; positive is better."""
    values = [row["ci_low"], row["difference"], row["ci_high"]]
    return values if row["better"] == "higher" else [-value for value in reversed(values)]


def _finding(row: Row) -> str:
    if math.isnan(row["ci_low"]):
        return ""
    low, gain, high = _gains(row)
    where = f" on these {row['problems']} problems, a fixed suite" if row["problems"] else ""
    seeds, instances = _counted(row["seeds"], "seed"), _counted(row["instances"], "instance")
    if not (low or high):
        return f"Every score is equal, with {seeds} and {instances}."
    if row["verdict"] == "same":
        return f"The same to within {number(row['margin'])}{where}, with {seeds}."
    if row["verdict"] == "open":
        return f"Between {_amount(low)} and {_amount(high)}{where}."
    return f"It is {_amount(gain)}{where}."


def _amount(gain: float) -> str:
    return f"{number(abs(gain))} {'better' if gain > 0 else 'worse'}"


def _next_step(row: Row) -> str:
    if row["verdict"] != "open":
        return ""
    sentences, forecast = [row["lack"]], row["forecast"]
    if row.get("lacks_only_seeds"):
        sentences.append(f"A verdict like this needs {LEAST_SEEDS} seeds.")
    elif row["ci_low"] == row["ci_high"] == 0:
        sentences.append(f"To be called identical takes {INSTANCES_FOR_IDENTICAL} instances.")
    if forecast and not row["price"] and not forecast["decides"]:
        sentences.append("It would take more test instances.")
    elif forecast:
        seeds = _counted(forecast["seeds"], "seed")
        size = f"{seeds} and {_counted(forecast['instances'], 'instance')}"
        price = _duration(row["price"])
        if not forecast["decides"]:
            sentences.append(f"Even {size}, for {price} more, might not decide it.")
        elif row["next"] and forecast["is_affordable"]:
            sentences.append(f"To decide it, run rlyard decide: {price}, for {size}.")
        else:
            is_spent = row["look"] == len(LEVELS)
            cause = "its looks are used up" if is_spent else "that is over decide.cpu_seconds"
            sentences.append(f"It needs {price} more, for {size}, but {cause}.")
    return " ".join(filter(None, sentences))


def _caveats(row: Row) -> str:
    sentences = []
    ours, theirs = row["seconds_a_solve"]
    if row["question"] == "classical" and min(ours, theirs) > 0:
        ratio = max(ours, theirs) / min(ours, theirs)
        dearer = "The agent" if ours > theirs else "The rival"
        if ratio > EQUAL_COST:
            sentences.append(f"{dearer} takes {_roughly(ratio)} times as long.")
    if row.get("stronger"):
        sentences.append(f"{row['stronger']} has a better mean than both.")
    if row["chosen_on_test"]:
        sentences.append(
            "With no validation scores, test scores chose the agent, which flatters it."
        )
    if row["changed"]:
        sentences.append(f"Its {_listed(row['changed'])} changed after its rounds were recorded.")
    return " ".join(sentences)


def _pays_off(row: Row) -> str:
    solves, faster = row["pay_off"]["solves"], row["pay_off"]["faster"]
    if solves is not None:
        return f"After about {_roughly(max(1, round(solves)))} solves"
    if faster and row["verdict"] == "worse":
        return f"A trade: {_roughly(faster)} times faster, and {_amount(_gains(row)[1])}"
    if faster:
        return f"Not known: {_roughly(faster)} times faster"
    return "In quality, not time" if row["verdict"] == "better" else "Never"


def _picture(row: Row) -> Row:
    """Places from -1 to 1, the method being better to the right. Far from 0 the scale is
    logarithmic, so that the margin's band stays in sight."""
    low, gain, high = _gains(row)
    ends = [gain, gain, gain] if math.isnan(low) else [low, gain, high]
    unit = row["margin"] or max(map(abs, ends)) / 10 or 1.0

    def place(value: float) -> float:
        return max(-1.0, min(1.0, math.asinh(value / unit) / math.asinh(_MOST_MARGINS)))

    places = dict(zip(("low", "middle", "high"), map(place, ends), strict=True))
    return places | {"band": place(row["margin"] or 0)}


def _duration(seconds: float) -> str:
    unit, size = (
        ("hour", 3600) if seconds > 7200 else ("minute", 60) if seconds > 90 else ("second", 1)
    )
    return f"about {_counted(max(1, round(seconds / size)), f'CPU {unit}')}"


def _roughly(value: float) -> str:
    return number(float(f"{value:.2g}"))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    *first, last = names
    return f"{', '.join(first)}{' and ' if first else ''}{last}"


def _outcomes(rows: Sequence[Comparison]) -> str:
    clauses = []
    for verdict, verb in _VERBS.items():
        rivals = [
            "its untrained self" if row.rival == row.method + UNTRAINED else row.rival
            for row in rows
            if row.verdict == verdict
        ]
        if rivals:
            clauses.append(f"{verb} {_listed(rivals)}")
    return "; it ".join(clauses)
