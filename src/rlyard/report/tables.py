"""The tables that are kept in git: short numbers, so that they read and diff well."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

SUMMARY_COLUMNS = [
    *("family", "task", "method", "metric"),
    *("estimate", "ci_low", "ci_high", "runs", "cpu_seconds"),
]


def write_csv(path: Path, table: pd.DataFrame) -> None:
    table.to_csv(path, index=False, float_format=_short, lineterminator="\n")


def write_summary(path: Path, rows: Sequence[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows, columns=SUMMARY_COLUMNS)
    write_csv(path, table.assign(cpu_seconds=table.cpu_seconds.round(4)))


def write_metrics(path: Path, sections: Sequence[dict[str, Any]]) -> None:
    """Each family's main metric as family.task.method.metric, for `dvc metrics`."""
    metrics: dict[str, Any] = {}
    for section in sections:
        for row in section["summary"]:
            if row["metric"] == section["metric"]:
                task = metrics.setdefault(row["family"], {}).setdefault(row["task"], {})
                task[row["method"]] = {row["metric"]: float(_short(row["estimate"]))}
    path.write_text(json.dumps(metrics, indent=1) + "\n", encoding="utf-8")


def _short(value: float) -> str:
    return f"{round(value, 10) + 0.0:.6g}"  # adding 0.0 turns -0.0 into 0.0
