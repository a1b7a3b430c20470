"""Reads the stages from DVC and says which are stale, for Snakemake to schedule."""

import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlyard.contract import InputError
from rlyard.study.stage.layout import WORK, log_file
from rlyard.study.stage.params import Block
from rlyard.study.stage.receipts import RECEIPT, outdated_file, outdated_key


@dataclass(frozen=True)
class PlannedStage:
    address: str  # as DVC names it
    rule: str  # as Snakemake names it
    title: str
    family: str | None
    inputs: list[str]
    outputs: list[str]
    log: str
    priority: int
    stale: bool
    misrecorded: bool  # DVC's record differs from the receipt, so its caches cannot be trusted

    @property
    def marker(self) -> str:
        """An extra input, rewritten while the stage is stale."""
        return str(WORK / "stale" / self.rule)


def plan_study(params: Block, find_stale: bool) -> list[PlannedStage]:
    """The stages of the study in the working directory, whose params have been checked."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo() as repo:
            graph = repo.index.graph  # edges point from a stage to those that it needs
            changed = _changed(repo) if find_stale else set()
            misrecorded = {
                stage
                for stage in graph
                if find_stale and _contradicts_receipt(stage, params, stage in changed)
            }
            stale = _with_descendants(graph, changed | misrecorded)
            stages = [_plan(stage, graph, stage in stale, stage in misrecorded) for stage in graph]
    except DvcException as error:
        raise InputError(f"DVC cannot read this study: {error}") from error

    for stage in stages:
        if stage.stale:
            Path(stage.marker).parent.mkdir(parents=True, exist_ok=True)
            # New content, because Snakemake ignores a newer input whose checksum is the same.
            Path(stage.marker).write_text(str(time.time_ns()))
    return stages


def _changed(repo: Any) -> set[Any]:
    # Repo.status() would wait for the locks of a live run, which `snakemake -n` must not.
    return {stage for stage in repo.index.stages if _has_changed(stage)}


def _has_changed(stage: Any) -> bool:
    if stage.frozen:
        return any(out.workspace_status() for out in stage.outs)
    entries = [*stage.deps, *stage.outs]
    return stage.always_changed or stage.changed_stage() or any(e.status() for e in entries)


def _contradicts_receipt(stage: Any, params: Block, changed: bool) -> bool:
    """Other params are expected of a changed stage. A replaced file is news to DVC even then."""
    receipts = [Path(path) for path in _outputs(stage) if Path(path).name == RECEIPT]
    return not stage.frozen and any(
        outdated_file(receipt) or (not changed and outdated_key(receipt, params))
        for receipt in receipts
        if receipt.exists()
    )


def _with_descendants(graph: Any, stages: set[Any]) -> set[Any]:
    found, pending = set(stages), list(stages)
    while pending:
        children = {child for child in graph.predecessors(pending.pop()) if not child.frozen}
        pending += children - found
        found |= children
    return found


def _plan(stage: Any, graph: Any, stale: bool, misrecorded: bool) -> PlannedStage:
    folder = Path(stage.relpath).parent
    family = folder.name if folder.parent.name == "workflow" else None
    rule = "_".join(filter(None, [family, stage.name.replace("@", "_")]))
    words = shlex.split(stage.cmd) if isinstance(stage.cmd, str) else []
    arguments = words[2:] if words[:2] == ["sh", "workflow/stage"] else [rule]
    return PlannedStage(
        address=stage.addressing,
        rule=rule,
        title=" ".join(arguments),
        family=family,
        inputs=sorted(path for parent in graph.successors(stage) for path in _outputs(parent)),
        outputs=_outputs(stage),
        log=str(log_file(arguments)),
        priority=(stage.meta or {}).get("priority", 0),
        stale=stale,
        misrecorded=misrecorded,
    )


def _outputs(stage: Any) -> list[str]:
    return [os.path.relpath(out.fs_path) for out in stage.outs]
