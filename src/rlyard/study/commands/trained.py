"""Finds what a study has trained, for the commands that use it."""

from importlib import import_module
from pathlib import Path
from typing import Any

from rlyard.contract import InputError, Weights, suggestion
from rlyard.learn.parts import split_parts
from rlyard.learn.weights import OwnAgentsWeights, load_packaged
from rlyard.study.base.layout import PARAMS, WEIGHTS, Layout
from rlyard.study.params.blocks import family_params, read_params


def trained_part(
    family: str, task: str, agent: str | None, weights: Path | None
) -> tuple[Path, Weights]:
    """From the file that is named, or else from the first packaged agent to have learned it."""
    if agent and weights:
        raise InputError("give --agent or --weights, not both")
    kinds = import_module(f"rlyard.families.{family}").FAMILY.agents
    known: list[str] = []
    refusals = []
    for file in [weights] if weights else _trained_files(family, agent):
        try:
            parts = split_parts(load_packaged(file, family, kinds)[0])
        except OwnAgentsWeights as refusal:
            refusals.append(refusal)
            continue
        if "rules" in parts.get(task, ()):
            return file, parts[task]
        known += parts
    if refusals and not known:
        raise refusals[0]
    raise InputError(f"{task}: no such task was learned; {suggestion(task, dict.fromkeys(known))}")


def training_data(family: str) -> Any:
    """The block <family>.data.train, if the working directory is a study that has one."""
    params = read_params() if PARAMS.exists() else {}
    return family_params(params, family).data("train") if family in params else None


def _trained_files(family: str, agent: str | None) -> list[Path]:
    outline = family_params(read_params(), family).outline
    if agent and agent not in outline.agents:
        raise InputError(f"--agent {agent}: no such agent; {suggestion(agent, outline.agents)}")
    names = [agent] if agent else outline.agents
    files = [Layout(family).training(name, outline.seeds[0]) / WEIGHTS for name in names]
    if not any(file.exists() for file in files):
        raise InputError(
            f"{files[0]}: not trained yet; run `snakemake {family}`, or give --weights"
        )
    return [file for file in files if file.exists()]
