"""Tables for papers, each as LaTeX with booktabs, as Markdown and as CSV."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlyard.files.output import write_file
from rlyard.report.comparisons import POOLED, UNTRAINED, Comparison
from rlyard.report.markup import latex, markdown, markdown_table, number
from rlyard.report.scoreboard import Scoreboard
from rlyard.report.tables import write_csv

_MARKS = {
    "better": "+",
    "worse": "\N{MINUS SIGN}",
    "equal": "=",
    "undecided": "\N{ALMOST EQUAL TO}",
}
_LATEX_MARKS = {"better": "+", "worse": "-", "equal": "=", "undecided": r"\approx"}
_TALLY, _RANK = "W/T/L", "Mean rank"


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


@dataclass(frozen=True)
class Table:
    caption: list[str | Mark]
    rows: list[list[str | Score]]  # the first is the header
    tidy: pd.DataFrame


def write_tables(board: Scoreboard, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for metric in board.compared_metrics:
        stem = "".join(c if c.isalnum() or c in "_-" else "_" for c in metric)
        for name, table in [
            (stem, scores_table(board, metric)),
            (f"{stem}_wins", wins_table(board, metric)),
        ]:
            write_file(folder / f"{name}.tex", as_latex(table))
            write_file(folder / f"{name}.md", as_markdown(table))
            write_csv(folder / f"{name}.csv", table.tidy)


def scores_table(board: Scoreboard, metric: str) -> Table:
    tasks = board.tasks(metric)
    scores = {task: _scores_on(board, task, metric) for task in tasks}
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
            {"method": method, "task": task, "mean": score.mean, "std": score.spread}
            | {"best": score.is_best, "reference": score.reference, "verdict": score.verdict}
            | tally
            | {"mean_rank": ranks[method]}
            for task, score in own.items()
        ]
    caption: list[str | Mark] = [
        f"{board.metrics[metric].label}; {board.metrics[metric].better} is better. Mean and"
        " standard deviation over seeds, with the best mean in bold. A mark compares an agent with"
        " the task's best classical method: ",
        *(Mark("better"), " better, ", Mark("worse"), " worse, ", Mark("equal"), " equal, "),
        Mark("undecided"),
        " undecided (5% level, Holm's correction). W/T/L counts those marks, with"
        " undecided as a tie. The mean rank is over the tasks that the method ran.",
    ]
    if POOLED in tasks:
        pooled = ", ".join(board.pooled_tasks[metric])
        caption.append(f" The column {POOLED} is the mean over {pooled}.")
    return Table(caption, rows, pd.DataFrame(records))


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


def _scores_on(board: Scoreboard, task: str, metric: str) -> dict[str, Score]:
    methods, reference = board.methods_on(task, metric), board.best(task, board.baselines, metric)
    means = {method: board.interval(task, method, metric).estimate for method in methods}
    best, scores = means[str(board.best(task, methods, metric))], {}
    for method, mean in means.items():
        seeds = list(board.by_seed(task, method, metric).values())
        spread = float(np.std(seeds, ddof=1)) if len(seeds) > 1 else np.nan
        row = board.comparison(task, method, reference, metric) if reference else None
        is_best = bool(np.isclose(mean, best, rtol=1e-9, atol=0))
        scores[method] = Score(
            mean, spread, is_best, row.rival if row else "", row.verdict if row else ""
        )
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
