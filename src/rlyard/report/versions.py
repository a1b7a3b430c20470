"""Says which versions of the libraries made a study's results, so that others can install them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rlyard.report.scoreboard import read_tables

Users = dict[str, dict[str, list[str]]]  # by library and version, the methods that ran with it


def versions_used(
    scores: Mapping[str, Sequence[Path]], trainings: Mapping[str, Mapping[int, Path]]
) -> Users:
    """Reads what each method's stages recorded."""
    found = set[tuple[str, str, str]]()
    for method, folders in scores.items():
        for pins in set(read_tables(folders, "timings.csv").get("versions", ())):
            for pin in pins.split():
                library, _, version = pin.partition("==")
                found.add((library, version, method))
    for agent, runs in trainings.items():
        for folder in runs.values():
            versions = json.loads((folder / "timings.json").read_text())["versions"]
            found |= {(name, version, agent) for name, version in versions.items()}
    return _grouped(found)


def version_notes(sections: Sequence[Mapping[str, Any]]) -> list[str]:
    """Names the results that came from different versions of a library."""
    notes = []
    for library, users in _across(sections).items():
        if len(users) > 1:
            *rarer, usual = sorted(users, key=lambda version: len(users[version]))
            others = "; ".join(f"{version} for {', '.join(users[version])}" for version in rarer)
            notes.append(
                f"These results come from different versions of {library}: {others}; and otherwise"
                f" {usual}. `snakemake -F` recomputes them all with the one that is installed."
            )
    return notes


def requirements(sections: Sequence[Mapping[str, Any]]) -> str:
    """Writes a file for `pip install -r`, with the version that most methods ran with."""
    lines = ["# The versions that made these results. The pipeline writes this file."]
    for library, users in _across(sections).items():
        usual = sorted(users, key=lambda version: len(users[version]))[-1]
        release, _, commit = usual.partition("+")
        remarks = [f"at commit {commit}"] if commit else []
        remarks += [f"{v} for {', '.join(users[v])}" for v in users if v != usual]
        # pip cannot install Python, and rlyard is not on an index.
        line = f"{'# ' * (library in ('python', 'rlyard'))}{library}=={release}"
        lines.append(f"{line}  # {'; '.join(remarks)}" if remarks else line)
    return "\n".join(lines) + "\n"


def _across(sections: Sequence[Mapping[str, Any]]) -> Users:
    return _grouped(
        (library, version, f"{section['name']} {method}")
        for section in sections
        for library, users in section["versions"].items()
        for version, methods in users.items()
        for method in methods
    )


def _grouped(uses: Iterable[tuple[str, str, str]]) -> Users:
    users: Users = defaultdict(lambda: defaultdict(list))
    for library, version, method in sorted(uses):
        users[library][version].append(method)
    return users
