"""Tables for papers, each as LaTeX with booktabs, as Markdown and as CSV."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlyard.files.output import write_file
from rlyard.report.comparisons import POOLED, UNTRAINED, Comparison
from rlyard.report.markup import latex, markdown, markdown_table, number
from rlyard.report.questions import STANDARD
from rlyard.report.scoreboard import Scoreboard, agent_of
from rlyard.report.tables import write_csv

_MARKS = {
    "better": "+",
    "worse": "\N{MINUS SIGN}",
    "equal": "=",
    "same": "=",
    "undecided": "\N{ALMOST EQUAL TO}",
}
_LATEX_MARKS = _MARKS | {"worse": "-", "undecided": r"\approx"}
_TALLY, _RANK = "W/T/L", "Mean rank"
Verdicts = dict[tuple[str, str, str], str]  # by task, method and rival


@dataclass(frozen=True)
class Score:
    mean: float
    spread: float  # the standard deviation over seeds; NaN for one run
    is_best: bool
    reference: str
    verdict: str  # against the reference, if they were compared


@dataclass(frozen=True)
class Mark:
    verdict: str


_KEY: list[str | Mark] = [
    *(Mark("better"), " better, ", Mark("worse"), " worse, ", Mark("equal"), " equal, "),
    *(Mark("undecided"), " undecided"),
]


@dataclass(frozen=True)
class Table:
    caption: list[str | Mark]
    rows: list[list[str | Score]]  # the first is the header
    tidy: pd.DataFrame


@dataclass(frozen=True)
class Training:
    cpu_seconds: float  # of one seed
    on_gpu: bool


def write_tables(
    board: Scoreboard,
    folder: Path,
    trainings: Mapping[str, Training] = {},
    answers: Sequence[Mapping[str, Any]] = (),
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for metric in board.compared_metrics:
        stem = "".join(c if c.isalnum() or c in "_-" else "_" for c in metric)
        tables = {stem: scores_table(board, metric), f"{stem}_wins": wins_table(board, metric)}
        verdicts = _own_verdicts(board, metric, answers)
        for parent in dict.fromkeys(agent_of(rival) for _, _, rival in verdicts):
            own = {key: verdict for key, verdict in verdicts.items() if agent_of(key[2]) == parent}
            tables[f"{stem}_against_{parent}"] = variants_table(board, metric, own, trainings)
        for name, table in tables.items():
            write_file(folder / f"{name}.tex", as_latex(table))
            write_file(folder / f"{name}.md", as_markdown(table))
            write_csv(folder / f"{name}.csv", table.tidy)


def scores_table(board: Scoreboard, metric: str) -> Table:
    tasks, verdicts = board.tasks(metric), _exploratory(board, metric)
    scores = {
        task: _scores_on(
            board, task, metric, board.methods, board.best(task, board.baselines, metric), verdicts
        )
        for task in tasks
    }
    means = pd.DataFrame(
        {t: {m: s.mean for m, s in scores[t].items()} for t in tasks if t != POOLED}
    )
    ranks = (board.sign(metric) * means).round(10).rank().mean(axis=1)
    rows: list[list[str | Score]] = [["Method", *tasks, _TALLY, _RANK]]
    records: list[dict[str, Any]] = []
    for method in (method for method in board.methods if method in means.index):
        own = {task: scores[task][method] for task in tasks if method in scores[task]}
        tally = _tally([score.verdict for task, score in own.items() if task != POOLED])
        cells = [own.get(task, "") for task in tasks]
        rows.append([method, *cells, _joined(tally), number(ranks[method])])
        records += [
            _record(method, task, score) | tally | {"mean_rank": ranks[method]}
            for task, score in own.items()
        ]
    caption: list[str | Mark] = [
        f"{_opening(board, metric)} A mark compares an agent with the task's best classical"
        " method: ",
        *_KEY,
        " (5% level, Holm's correction). W/T/L counts those marks, with"
        " undecided as a tie. The mean rank is over the tasks that the method ran.",
    ]
    return Table([*caption, _pooled_note(board, metric, tasks)], rows, pd.DataFrame(records))


def wins_table(board: Scoreboard, metric: str) -> Table:
    """A row for each rival, since there are mostly fewer agents."""
    grouped: dict[tuple[str, str], list[Comparison]] = {}
    for row in board.comparisons.values():
        if row.metric == metric and row.task != POOLED:
            rival = "its untrained self" if row.rival == row.method + UNTRAINED else row.rival
            grouped.setdefault((row.method, rival), []).append(row)
    tallies = {pair: _tally([row.verdict for row in rows]) for pair, rows in grouped.items()}
    methods, rivals = (list(dict.fromkeys(pair[side] for pair in tallies)) for side in (0, 1))
    rows: list[list[str | Score]] = [["Against", *methods]]
    rows += [[r, *(_joined(tallies.get((m, r), {})) for m in methods)] for r in rivals]
    records = [{"method": m, "rival": r} | tally for (m, r), tally in tallies.items()]
    caption = (
        f"{board.metrics[metric].label}: the tasks on which each column's method wins, ties and"
        " loses against each row's (5% level, Holm's correction). Undecided counts as a tie."
    )
    tidy = pd.DataFrame(records, columns=["method", "rival", "wins", "ties", "losses"])
    return Table([caption], rows, tidy)


def variants_table(
    board: Scoreboard, metric: str, verdicts: Verdicts, trainings: Mapping[str, Training]
) -> Table:
    """Each rival of the verdicts, and under it the methods that are set against it."""
    tasks = [task for task in board.tasks(metric) if any(key[0] == task for key in verdicts)]
    pairs = list(dict.fromkeys(key[1:] for key in verdicts))
    rows: list[list[str | Score]] = [["Method", *tasks, "Solving (ms)", "Training (s)"]]
    records: list[dict[str, Any]] = []
    for rival in dict.fromkeys(rival for _, rival in pairs):
        group = [rival, *(pair[0] for pair in pairs if pair[1] == rival)]
        scores = {task: _scores_on(board, task, metric, group, rival, verdicts) for task in tasks}
        for method in group:
            own = {task: scores[task][method] for task in tasks if method in scores[task]}
            timed = [task for task in own if task != POOLED] or list(own)
            seconds = sum(board.cpu_seconds(task, method, metric) for task in timed)
            cost = 1000 * seconds / sum(board.instances(task, method) for task in timed)
            on_gpu = any(board.on_gpu(task, method, metric) for task in timed)
            training = trainings.get(agent_of(method), Training(np.nan, False))
            times = [_time(cost, on_gpu), _time(training.cpu_seconds, training.on_gpu)]
            rows.append([method, *(own.get(task, "") for task in tasks), *times])
            records += [
                _record(method, task, score)
                | {"solving_ms": cost, "solved_on_gpu": on_gpu}
                | {"training_cpu_seconds": training.cpu_seconds, "trained_on_gpu": training.on_gpu}
                for task, score in own.items()
            ]
    caption: list[str | Mark] = [
        f"{_opening(board, metric)} A mark compares a method with the nearest row of"
        f" {agent_of(pairs[0][1])} above it: ",
        *_KEY,
        ". Where a named question asks about the pair, the mark is its verdict, with any further"
        " seeds and instances, and equal includes the same to within its margin. Other marks have"
        " the 5% level, with Holm's correction. Solving is the CPU time for an instance, and"
        " training that for a seed.",
    ]
    if any(record["solved_on_gpu"] or record["trained_on_gpu"] for record in records):
        caption.append(" With (GPU), solving is wall time, and training leaves out the GPU's work.")
    return Table([*caption, _pooled_note(board, metric, tasks)], rows, pd.DataFrame(records))


def as_markdown(table: Table) -> str:
    def shown(score: Score) -> str:
        mean = f"**{number(score.mean)}**" if score.is_best else number(score.mean)
        spread = "" if np.isnan(score.spread) else f" ± {number(score.spread)}"
        return f"{mean}{spread} {_MARKS.get(score.verdict, '')}".rstrip()

    rows = [[markdown(c) if isinstance(c, str) else shown(c) for c in row] for row in table.rows]
    return f"{markdown_table(rows)}\n\n{_caption(table, markdown, _MARKS)}\n"


def as_latex(table: Table) -> str:
    def figure(value: float) -> str:
        digits, _, power = number(value).replace(",", "{,}").partition("e")
        return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits

    def shown(score: Score) -> str:
        mean = rf"\mathbf{{{figure(score.mean)}}}" if score.is_best else figure(score.mean)
        spread = "" if np.isnan(score.spread) else rf" \pm {figure(score.spread)}"
        mark = rf"\,^{{{_LATEX_MARKS[score.verdict]}}}" if score.verdict else ""
        return f"${mean}{spread}{mark}$"

    header, *body = (
        " & ".join(latex(c) if isinstance(c, str) else shown(c) for c in row) + r" \\"
        for row in table.rows
    )
    marks = {verdict: f"${mark}$" for verdict, mark in _LATEX_MARKS.items()}
    lines = [
        r"% Needs \usepackage{booktabs}.",
        *(r"\begin{table}", r"\centering\small", rf"\caption{{{_caption(table, latex, marks)}}}"),
        rf"\begin{{tabular}}{{l{'r' * (len(table.rows[0]) - 1)}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        *(r"\end{tabular}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


def _exploratory(board: Scoreboard, metric: str) -> Verdicts:
    rows = (row for row in board.comparisons.values() if row.metric == metric)
    return {(row.task, row.method, row.rival): row.verdict for row in rows}


def _own_verdicts(board: Scoreboard, metric: str, answers: Sequence[Mapping[str, Any]]) -> Verdicts:
    """Those of the further pairs, and of the user's own duels, which overrule them."""
    usual = _exploratory(board, metric)
    found = {key: verdict for key, verdict in usual.items() if key[1:] in board.further_pairs}
    for row in answers:
        key = (row["task"], row["method"], row["rival"])
        is_duel = any({*key[1:]} <= {*alike} for alike in (board.trained, board.baselines))
        is_own_duel = is_duel and row["question"] not in STANDARD
        if row["metric"] == metric and (key in found or is_own_duel):
            found[key] = {"identical": "equal", "open": "undecided"}.get(
                row["verdict"], row["verdict"]
            )
    return found


def _opening(board: Scoreboard, metric: str) -> str:
    return (
        f"{board.metrics[metric].label}; {board.metrics[metric].better} is better. Mean and"
        " standard deviation over seeds, with the best mean in bold."
    )


def _pooled_note(board: Scoreboard, metric: str, tasks: Sequence[str]) -> str:
    pooled = ", ".join(board.pooled_tasks[metric])
    return f" The column {POOLED} is the mean over {pooled}." if POOLED in tasks else ""


def _time(value: float, on_gpu: bool) -> str:
    return f"{number(value)} (GPU)" if on_gpu else number(value)


def _record(method: str, task: str, score: Score) -> dict[str, Any]:
    return {
        "method": method,
        "task": task,
        "mean": score.mean,
        "std": score.spread,
        "best": score.is_best,
        "reference": score.reference,
        "verdict": score.verdict,
    }


def _scores_on(
    board: Scoreboard,
    task: str,
    metric: str,
    among: Sequence[str],
    reference: str | None,
    verdicts: Verdicts,
) -> dict[str, Score]:
    methods = [method for method in board.methods_on(task, metric) if method in among]
    if not methods:
        return {}
    means = {method: board.interval(task, method, metric).estimate for method in methods}
    best, scores = means[str(board.best(task, methods, metric))], {}
    for method, mean in means.items():
        seeds = list(board.by_seed(task, method, metric).values())
        spread = float(np.std(seeds, ddof=1)) if len(seeds) > 1 else np.nan
        verdict = verdicts.get((task, method, reference or ""), "")
        is_best = bool(np.isclose(mean, best, rtol=1e-9, atol=0))
        scores[method] = Score(mean, spread, is_best, str(reference) if verdict else "", verdict)
    return scores


def _tally(verdicts: Sequence[str]) -> dict[str, int]:
    counts = Counter(verdicts)
    ties = counts["equal"] + counts["undecided"]
    return (
        {"wins": counts["better"], "ties": ties, "losses": counts["worse"]} if any(verdicts) else {}
    )


def _joined(tally: dict[str, int]) -> str:
    return "/".join(map(str, tally.values()))


def _caption(table: Table, escaped: Callable[[str], str], marks: dict[str, str]) -> str:
    return "".join(escaped(p) if isinstance(p, str) else marks[p.verdict] for p in table.caption)
