"""What an evaluation keeps beside its scores: every run, and what an agent chose over time."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from rlyard.families.bbo.problems.catalogue import Function
from rlyard.families.bbo.targets import Run


class Record(NamedTuple):
    function: Function
    instance: int
    run: Run


def save_runs(out: Path, seed: int, variant: str, runs: Sequence[Run | None]) -> None:
    """The runs are in the catalogue's order: by function, then instance, then repetition.

    A declined one is None, and has the length 0.
    """
    (out / "runs").mkdir(exist_ok=True)
    made = [run for run in runs if run]
    arrays = {
        "lengths": np.array([len(run.errors) if run else 0 for run in runs]),
        "evaluations": np.concatenate([run.evaluations for run in made]).astype(np.int32),
        "errors": np.concatenate([run.errors for run in made]),
    }
    name = f"{seed}-{quote(variant, safe='')}" if variant else seed
    save_file(arrays, out / "runs" / f"{name}.safetensors")


def load_runs(out: Path, functions: Sequence[Function]) -> Iterator[tuple[str, Record]]:
    """Those of every seed in the folder, each with its variant."""
    problems = [(function, instance) for function in functions for instance in function.instances]
    for path in sorted((out / "runs").glob("*.safetensors")):
        arrays, variant = load_file(path), unquote(path.stem.partition("-")[2])
        cuts, repeats = arrays["lengths"].cumsum()[:-1], len(arrays["lengths"]) // len(problems)
        runs = map(Run, np.split(arrays["evaluations"], cuts), np.split(arrays["errors"], cuts))
        for position, run in enumerate(runs):
            if len(run.errors):
                yield variant, Record(*problems[position // repeats], run)


def save_choices(out: Path, choices: Mapping[str, NDArray[np.float32]]) -> None:
    """Each array has the mean of one share or parameter at each decision."""
    save_file(dict(choices), out / "choices.safetensors")


def is_an_agents(out: Path) -> bool:
    return (out / "choices.safetensors").exists()


def load_choices(out: Path) -> dict[str, NDArray[np.float32]]:
    return load_file(out / "choices.safetensors")
