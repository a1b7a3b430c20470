"""Writes the self-contained HTML page, and the tables that cover all families."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from ruamel.yaml import YAML

from rlyard.report.markup import number
from rlyard.report.readme import write_readme
from rlyard.report.tables import write_comparisons, write_metrics, write_summary
from rlyard.report.verdicts import overview

SECTION = "section.json"


def write_study_report(
    folders: Sequence[Path], out: Path, notices: Sequence[str] = (), with_extras: bool = True
) -> None:
    """`notices` say what a failed run left out. The extras are what rlyard 0.1 did not write."""
    sections = [_read_section(folder) for folder in folders]
    write_summary(out / "summary.csv", [row for section in sections for row in section["summary"]])
    write_metrics(out / "metrics.json", sections)
    write_page(out / "report.html", sections, notices)
    if with_extras:
        write_comparisons(out / "comparisons.csv", sections)
        write_readme(out / "README.md", sections, notices)


def write_page(path: Path, sections: Sequence[dict[str, Any]], notices: Sequence[str] = ()) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, yaml=_yaml, overview=overview)
    environment.filters["agent_of"] = lambda method: method.split("/")[0]
    page = environment.get_template("page.html").render(sections=sections, notices=notices)
    path.write_text(page, encoding="utf-8")


def _read_section(folder: Path) -> dict[str, Any]:
    section: dict[str, Any] = json.loads((folder / SECTION).read_text(encoding="utf-8"))
    if "table" in section:
        return section
    # rlyard 0.1 wrote it. Its scores stand, but its test gave too many false verdicts.
    note = "These scores are from rlyard 0.1. Run the study again for verdicts."
    return section | {
        "headlines": [],
        "comparisons": [],
        "agents": [agent | {"verdicts": []} for agent in section["agents"]],
        "figures": [figure | {"path": ""} for figure in section["figures"]],
        "notes": [note, *section["notes"]],
        "table": note,
    }


def _yaml(value: Any) -> str:
    text = io.StringIO()
    YAML().dump(value, text)
    return text.getvalue()
