"""Says which of DVC's stages are stale and what each needs, for Snakemake to schedule."""

import os
import shlex
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlyard.study.stage.families import load_family
from rlyard.study.stage.layout import WORK, log_file
from rlyard.study.stage.params import Block
from rlyard.study.stage.receipts import RECEIPT, is_whole, outdated_file, outdated_key

AGENT_STEPS = ("train", "cell", "evaluate")
Verdicts = dict[tuple[str, str], bool]  # whether a path differs from a recorded hash


@dataclass(frozen=True)
class PlannedStage:
    address: str  # as DVC names it
    rule: str  # as Snakemake names it
    title: str
    family: str | None
    inputs: list[str]
    outputs: list[str]
    log: str
    command: list[str]
    folder: str
    priority: int
    threads: int
    megabytes: int
    minutes: int
    gpu: bool
    stale: bool
    misrecorded: bool  # DVC's record differs from the receipt, so its caches cannot be trusted

    @property
    def marker(self) -> str:
        """An extra input, rewritten while the stage is stale."""
        return str(WORK / "stale" / self.rule)


def plan_study(graph: Any, params: Block, find_stale: bool) -> list[PlannedStage]:
    """The stages of the study in the working directory, whose params have been checked."""
    # Repo.status() would wait for the locks of a live run, which `snakemake -n` must not.
    verdicts: Verdicts = {}
    changed = {stage for stage in graph if find_stale and _has_changed(stage, verdicts)}
    misrecorded = {
        stage
        for stage in graph
        if find_stale and _contradicts_receipt(stage, params, stage in changed)
    }
    stale = _with_descendants(graph, changed | misrecorded)
    stages = [
        _plan(stage, graph, params, stage in stale, stage in misrecorded)
        for stage in graph
        if stage.cmd  # a file from `dvc add` has none
    ]
    for stage in stages:
        if stage.stale:
            Path(stage.marker).parent.mkdir(parents=True, exist_ok=True)
            # New content, because Snakemake ignores a newer input whose checksum is the same.
            Path(stage.marker).write_text(str(time.time_ns()))
    return stages


def _has_changed(stage: Any, verdicts: Verdicts) -> bool:
    if stage.frozen:
        return any(out.workspace_status() for out in stage.outs)
    return (
        stage.always_changed
        or stage.changed_stage()
        or any(_dep_has_changed(dep, verdicts) for dep in stage.deps)
        or any(out.status() for out in stage.outs)
    )


def _dep_has_changed(dep: Any, verdicts: Verdicts) -> bool:
    """Most stages share their source files, which are hashed once for all."""
    if not isinstance(dep.hash_info.value, str):  # params, or nothing recorded
        return bool(dep.status())
    key = dep.fs_path, str(dep.hash_info)
    if key not in verdicts:
        verdicts[key] = bool(dep.status())
    return verdicts[key]


def _contradicts_receipt(stage: Any, params: Block, changed: bool) -> bool:
    """Other params are expected of a changed stage. A replaced file is news to DVC even then."""
    receipts = [Path(path) for path in _outputs(stage) if Path(path).name == RECEIPT]
    return not stage.frozen and any(
        outdated_file(receipt) or (not changed and outdated_key(receipt, params))
        for receipt in receipts
        if is_whole(receipt)
    )


def _with_descendants(graph: Any, stages: set[Any]) -> set[Any]:
    found, pending = set(stages), list(stages)
    while pending:
        children = {child for child in graph.predecessors(pending.pop()) if not child.frozen}
        pending += children - found
        found |= children
    return found


def _plan(stage: Any, graph: Any, params: Block, stale: bool, misrecorded: bool) -> PlannedStage:
    folder = Path(stage.relpath).parent
    family = folder.name if folder.parent.name == "workflow" else None
    rule = "_".join(filter(None, [family, stage.name.replace("@", "_")]))
    commands, needs = [stage.cmd] if isinstance(stage.cmd, str) else stage.cmd, stage.meta or {}
    words = shlex.split(stage.cmd) if isinstance(stage.cmd, str) else []
    is_ours = words[:2] == ["sh", "workflow/stage"] and shlex.join(words) == stage.cmd
    arguments = words[2:] if is_ours else [rule]
    return PlannedStage(
        address=stage.addressing,
        rule=rule,
        title=" ".join(arguments),
        family=family,
        inputs=sorted(path for parent in graph.successors(stage) for path in _outputs(parent)),
        outputs=_outputs(stage),
        log=str(log_file(arguments)),
        command=words if is_ours else [os.environ.get("SHELL") or "sh", "-ec", "\n".join(commands)],
        folder=stage.wdir,
        priority=needs.get("priority", 0),
        threads=needs.get("threads", 1),
        megabytes=needs.get("mem_mb", 4000),
        minutes=needs.get("minutes", 120),
        gpu=bool(needs.get("gpu", arguments[0] in AGENT_STEPS))
        and not _runs_a_cpu_agent(arguments, params),
        stale=stale,
        misrecorded=misrecorded,
    )


def _runs_a_cpu_agent(arguments: list[str], params: Block) -> bool:
    """The stages of a matrix share one `meta`, whatever their agents."""
    if len(arguments) < 3 or arguments[1] not in params:
        return False
    kind = params[arguments[1]]["agents"].get(arguments[2], {}).get("kind")
    return kind in load_family(arguments[1]).description.cpu_only


def _outputs(stage: Any) -> list[str]:
    return [os.path.relpath(out.fs_path) for out in stage.outs]
