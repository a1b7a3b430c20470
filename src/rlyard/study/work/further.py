"""Scores a method on the further seeds and instances that a round of `rlyard decide` bought."""

import tempfile
import zlib
from itertools import groupby
from pathlib import Path

from rlyard.study.base.layout import GENERATED, WEIGHTS, Layout
from rlyard.study.params.blocks import FamilyParams
from rlyard.study.params.rounds import Cell, block_name
from rlyard.study.work.jobs import ScoringJob
from rlyard.study.work.methods import score_agent, score_baseline


def score_cells(block: FamilyParams, name: str, cells: list[Cell]) -> list[ScoringJob]:
    """Returns jobs that record the cells' own seeds, and lead a block's names with its number."""
    from rlyard.learn.weights import load_weights

    layout, is_agent = Layout(block.family.name), name in block.outline.agents
    module, settings = block.method("agents" if is_agent else "baselines", name)
    jobs = []
    for (seed, number, task, is_untrained), group in groupby(sorted(cells, key=_run_of), _run_of):
        alike = list(group)
        data = {GENERATED: layout.more(block_name(alike[0]))} if number else block.folders("test")
        with tempfile.TemporaryDirectory(prefix="rlyard-") as scratch:
            job = ScoringJob(
                name=name,
                out=Path(scratch),  # for examples, which the first round has given already
                # Noise is drawn from the seed, and no block may repeat another's. But the seed
                # also makes the untrained self, which has to be the same in every block.
                seed=zlib.crc32(f"{seed} {number}".encode())
                if number and not is_untrained
                else seed,
                data=data,
                evaluation=block.evaluation(),
                tasks={task},
                methods={cell.method for cell in alike},
            )
            if is_agent:
                weights, _ = load_weights(layout.training(name, seed) / WEIGHTS, layout.family)
                score_agent(block, module, settings, weights, job)
            else:
                score_baseline(block, module, settings, job)
        _relabel(block, job, seed, f"{number}:" if number else "")
        jobs.append(job)
    return jobs


def _run_of(cell: Cell) -> tuple[int, int, str, bool]:
    return cell.seed, cell.block, cell.task, cell.method.endswith("/untrained")


def _relabel(block: FamilyParams, job: ScoringJob, seed: int, prefix: str) -> None:
    """Also drops what was not asked for, which a family with a loop of its own records too."""
    growth = block.family.description.growth

    def is_asked(task: str, method: str) -> bool:
        return job.wants(growth.whole(task) if growth else task) and method in (job.methods or ())

    job.scores = [
        (task, f"{prefix}{instance}", method, seed, metric, value)
        for task, instance, method, _, metric, value in job.scores
        if is_asked(task, method)
    ]
    job.timings = [
        (task, method, seed, seconds)
        for task, method, _, seconds in job.timings
        if is_asked(task, method)
    ]
