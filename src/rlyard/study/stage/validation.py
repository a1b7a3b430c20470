"""Scores methods on validation instances, from which the best agent and settings are chosen."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rlyard.contract import Weights
from rlyard.study.stage.jobs import SCORE_COLUMNS, ScoringJob, write_table
from rlyard.study.stage.layout import GENERATED
from rlyard.study.stage.methods import score_agent
from rlyard.study.stage.params import FamilyParams


def can_validate(block: FamilyParams) -> bool:
    """Only a family knows which instances of its train split no agent trains on."""
    return block.family.has_module("validation")


def validate_agent(block: FamilyParams, name: str, seed: int, weights: Weights, out: Path) -> None:
    (module, settings), rows = block.method("agents", name), []
    if can_validate(block):
        with validating(block, name) as job_for:
            score_agent(
                block, module, settings, weights, job := job_for(seed), with_untrained=False
            )
        rows = [
            (*row[:3], seed, *row[4:]) for row in job.scores if not row[2].endswith("/untrained")
        ]
    write_table(out / "validation.csv", [SCORE_COLUMNS, *rows])


@contextmanager
def validating(block: FamilyParams, name: str) -> Iterator[Callable[[int], ScoringJob]]:
    """Yields a maker of jobs, each of which has the validation instances in place of the test's."""
    with tempfile.TemporaryDirectory(prefix="rlyard-") as scratch:
        (folder := Path(scratch, "data")).mkdir()
        train = block.folders("train")[GENERATED]
        data = {GENERATED: block.family.module("validation").instances(train, folder)}

        def job(seed: int) -> ScoringJob:
            out = Path(tempfile.mkdtemp(dir=scratch))
            # Some families draw their opponents or noise from the seed, and the test's are unseen.
            apart = seed ^ 2**31
            return ScoringJob(
                name=name, out=out, seed=apart, data=data, evaluation=block.evaluation()
            )

        yield job
