"""The tables that are kept in git: short numbers, so that they read and diff well."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from rlyard.report.comparisons import COLUMNS
from rlyard.report.markup import spreadsheet_text

SUMMARY_COLUMNS = [
    *("family", "task", "method", "metric"),
    *("estimate", "ci_low", "ci_high", "runs", "cpu_seconds"),
]


def write_csv(path: Path, table: pd.DataFrame) -> None:
    texts = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    table = table.assign(**{name: table[name].map(_as_text) for name in texts})
    table.to_csv(path, index=False, float_format=_short, lineterminator="\n")


def write_summary(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows, columns=SUMMARY_COLUMNS)
    write_csv(path, table.assign(cpu_seconds=table.cpu_seconds.map("{:.4g}".format)))


def write_comparisons(path: Path, sections: Sequence[dict[str, Any]]) -> None:
    rows = [
        {"family": section["name"], **row} for section in sections for row in section["comparisons"]
    ]
    table = pd.DataFrame(rows, columns=["family", *COLUMNS])
    for name in ("p_value", "p_adjusted"):  # which may be far smaller than any score's rounding
        table[name] = table[name].map(lambda p: "" if pd.isna(p) else f"{p:.6g}")
    write_csv(path, table)


def write_metrics(path: Path, sections: Sequence[dict[str, Any]]) -> None:
    """Each family's main metric as family.task.method.metric, for `dvc metrics`."""
    metrics: dict[str, Any] = {}
    for section in sections:
        for row in section["summary"]:
            if row["metric"] == section["metric"]:
                task = metrics.setdefault(row["family"], {}).setdefault(row["task"], {})
                task[row["method"]] = {row["metric"]: float(_short(row["estimate"]))}
    path.write_text(json.dumps(metrics, indent=1) + "\n", encoding="utf-8")


def _as_text(value: Any) -> Any:
    return spreadsheet_text(value) if isinstance(value, str) else value


def _short(value: float) -> str:
    return f"{round(value, 10) + 0.0:.6g}"  # adding 0.0 turns -0.0 into 0.0
