"""Writes the report from the families' sections: a self-contained HTML page, and a README."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from ruamel.yaml import YAML

from rlyard.files.output import write_file
from rlyard.report.markup import markdown, markdown_table, number, probability
from rlyard.report.tables import write_comparisons, write_metrics, write_summary
from rlyard.report.verdicts import overview
from rlyard.report.versions import requirements, version_notes

SECTION = "section.json"
_README_OPENING = """\
# Results

The pipeline writes this page. Brackets hold 95% intervals over seeds and instances, and a verdict
allows for all of that method's comparisons. Every verdict is a row of
[comparisons.csv](comparisons.csv), and every estimate a row of [summary.csv](summary.csv).

**Learning helped** if the agent beats its untrained self and, where it steers a classical search,
that search with constant settings. Costs are CPU seconds: one seed's training, and one run on all
of the task's instances."""


def write_study_report(folders: Sequence[Path], out: Path, notices: Sequence[str] = ()) -> None:
    """Writes the pages and tables of all families. `notices` say what a failed run left out."""
    sections = [json.loads((folder / SECTION).read_text(encoding="utf-8")) for folder in folders]
    write_summary(out / "summary.csv", [row for section in sections for row in section["summary"]])
    write_comparisons(out / "comparisons.csv", sections)
    write_metrics(out / "metrics.json", sections)
    write_page(out / "report.html", sections, notices)
    _write_readme(out / "README.md", sections, notices)
    write_file(out / "requirements.txt", requirements(sections))


def write_page(path: Path, sections: Sequence[dict[str, Any]], notices: Sequence[str] = ()) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number, probability=probability, yaml=_yaml, overview=overview
    )
    environment.filters["agent_of"] = lambda method: method.split("/")[0]
    page = environment.get_template("page.html").render(
        sections=sections, notices=notices, version_notes=version_notes(sections)
    )
    write_file(path, page)


def _yaml(value: Any) -> str:
    text = io.StringIO()
    YAML().dump(value, text)
    return text.getvalue()


def _write_readme(path: Path, sections: Sequence[dict[str, Any]], notices: Sequence[str]) -> None:
    """Writes the verdicts and scores as a git host can show them."""
    parts = [_README_OPENING]
    if notices:
        lines = ["**These results are incomplete: the last run failed.**", *map(markdown, notices)]
        parts.append("\n>\n".join(f"> {line}" for line in lines))
    parts += map(markdown, version_notes(sections))
    for section in sections:
        label = f"{section['labels'][section['metric']]}; {section['better']} is better."
        if len(section["pooled_tasks"]) > 1:
            label += f" The task all is the mean over {', '.join(section['pooled_tasks'])}."
        parts += [f"## {markdown(section['title'])}", markdown(label)]
        parts += [_headlines(section)] if section["headlines"] else []
        if any(row["chosen_on_test"] for row in section["headlines"]):
            parts.append(
                "With no validation scores, test scores chose the best agent, which flatters it."
            )
        parts.append(f"<details><summary>Every method</summary>\n\n{section['table']}\n</details>")
        parts += [
            f"![{markdown(figure['caption'])}]({quote(figure['path'])})"
            for figure in section["figures"]
            if figure["path"].endswith(("/scores.png", "/learning.png"))
        ]
    write_file(path, "\n\n".join(parts) + "\n")


def _headlines(section: dict[str, Any]) -> str:
    training = {agent["name"]: agent["cpu_seconds"] for agent in section["agents"]}
    header = [
        "Task",
        "Best agent",
        "Did learning help?",
        "Best classical method",
        "Does the agent beat it?",
    ]
    rows = [[*header, "Training; agent's run; classical run"]]
    for row in section["headlines"]:
        agent, classical, learning = row["agent"], row["classical"], row["learning"]
        costs = [training[agent["method"].split("/")[0]], agent["cpu_seconds"]]
        costs += [classical["cpu_seconds"]] if classical else []
        why = "" if learning["verdict"] == "Yes" else f" {learning['why']} {learning['advice']}"
        rows.append(
            [
                markdown(row["task"]),
                _entrant(agent),
                f"**{learning['verdict']}.**{markdown(why)}".rstrip(),
                _entrant(classical) if classical else "",
                f"**{row['verdict']}.** {markdown(row['advice'])}".rstrip(),
                "; ".join(map(number, costs)),
            ]
        )
    return markdown_table(rows)


def _entrant(entry: dict[str, Any]) -> str:
    estimate, low, high = map(number, entry["interval"])
    interval = "" if low == high else rf" \[{low}, {high}\]"
    return f"{markdown(entry['method'])}: {estimate}{interval}"
