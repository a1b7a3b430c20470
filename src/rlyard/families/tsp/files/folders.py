"""Reads a folder of TSPLIB files, with whatever optima it gives."""

import re
from dataclasses import replace
from pathlib import Path

from rlyard.contract import InputError, Job
from rlyard.families.tsp.files.tsplib import read_tour, read_tsplib
from rlyard.families.tsp.problem.cases import TourCase
from rlyard.families.tsp.problem.checker import tour_length
from rlyard.families.tsp.problem.distributions import DISTRIBUTIONS
from rlyard.families.tsp.settings import LARGEST_STUDY_INSTANCE
from rlyard.files.tables.sheet import read_sheet
from rlyard.files.text import read_text
from rlyard.files.tsplib import UnsupportedProblem


def read_tsplib_folder(folder: Path, job: Job) -> tuple[list[TourCase], list[str]]:
    """The usable instances, and why each other one is left out. A broken file is an error.

    Those with only a matrix form a task of their own, because a policy needs coordinates.
    """
    if re.fullmatch(rf".*_matrix|({'|'.join(DISTRIBUTIONS)})\d+", job.name):
        raise InputError(f"params.yaml: the folder name {job.name} is kept for another task")
    files = named_files(folder)
    optima, cases, notes = _given_optima(files), [], []
    for name in job.progress(sorted(name for name in files if name.endswith(".tsp"))):
        path, stem = files[name], name.removesuffix(".tsp")
        try:
            problem = read_tsplib(path)
        except UnsupportedProblem as refusal:
            notes.append(str(refusal).replace(str(path), path.name))
            continue
        instance, optimum = problem.instance, optima.get(stem)
        if len(instance) > LARGEST_STUDY_INSTANCE:
            notes.append(f"{path.name}: a study takes up to {LARGEST_STUDY_INSTANCE} cities")
            continue
        if optimum is None and (tour_file := files.get(f"{stem}.opt.tour")):
            optimum = tour_length(instance, read_tour(tour_file, problem.ids))
        if instance.name.startswith(("=", "+", "-", "@")):  # a formula, to a spreadsheet
            instance = replace(instance, name=f"'{instance.name}")
        task = job.name if instance.has_coordinates else f"{job.name}_matrix"
        cases.append(TourCase(task, instance, optimum, "none" if optimum is None else "given"))
    if not cases:
        raise InputError(
            f"{folder}: holds no usable .tsp file{''.join(f'; {n}' for n in notes[:1])}"
        )
    return cases, notes


def named_files(folder: Path) -> dict[str, Path]:
    """By their names in lower case, without .gz."""
    return {
        path.name.lower().removesuffix(".gz"): path
        for path in sorted(folder.iterdir(), reverse=True)  # an unpacked copy comes last, and wins
        if path.is_file() and not path.name.startswith(".")
    }


def _given_optima(files: dict[str, Path]) -> dict[str, float]:
    """From TSPLIB's own `solutions` list, and from optima.csv, which overrides it."""
    optima = {}
    if path := files.get("solutions") or files.get("solutions.txt"):
        for name, length in re.findall(
            r"^\s*(\S+)\s*:\s*(\d+)(?!\S)", read_text(path), re.MULTILINE
        ):
            optima[name.lower()] = float(length)
    if path := files.get("optima.csv"):
        sheet = read_sheet(path)
        rows = iter(sheet.rows)
        headers = ([cell.lower() for cell in row.cells] for row in rows)
        header = next((cells for cells in headers if {"name", "optimum"} <= set(cells)), None)
        if header is None:
            raise InputError(f"{path}: expected a header with the columns name and optimum")
        name_column, column = header.index("name"), header.index("optimum")
        filled = [row for row in rows if row.cell(column)]
        lengths = sheet.numbers(filled, [column])[:, 0]
        given: dict[str, float] = {}
        for row, length in zip(filled, lengths, strict=True):
            name = row.cell(name_column).lower().removesuffix(".tsp")
            if given.setdefault(name, float(length)) != length:
                raise sheet.error(row, f"{name} has a different optimum above")
            if length <= 0:
                raise sheet.error(row, f"the optimum of {name} should be above 0")
        optima |= given
    return optima
