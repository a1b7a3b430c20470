"""All that your own agent or baseline needs for node injection. See docs/graph.md."""

from rlyard.contract import Declined, InputError, Training
from rlyard.families.graph.scoring import curve_points
from rlyard.families.graph.victims import Solver, Victims, held_out, load_victims
from rlyard.files.faults import training_job

__all__ = ["Declined", "Solver", "Victims", "training_victims", "validate"]


def training_victims(job: Training) -> dict[str, Victims]:
    """The graphs of each case of graph.data.train, less those kept for validation."""
    cases = _cases(job)
    for name, victims in cases.items():
        if held_out(victims).all():
            raise InputError(f"params.yaml: graph.data.train.cases.{name}: needs 2 graphs")
    return {name: victims.take(~held_out(victims)) for name, victims in cases.items()}


def validate(solver: Solver, job: Training) -> dict[str, float]:
    """Points for `job.record`: the mean accuracy that each case's validation graphs lose."""
    cases = {name: victims.take(held_out(victims)) for name, victims in _cases(job).items()}
    return curve_points(solver, cases, job.name)


def _cases(job: Training) -> dict[str, Victims]:
    return load_victims(training_job(job).data["generated"])
