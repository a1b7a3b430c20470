"""Has a family score a method: through the method's `solver`, or else through `evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from rlyard.contract import MethodError, Weights
from rlyard.study.stage.jobs import ScoringJob
from rlyard.study.stage.params import FamilyParams
from rlyard.study.stage.randomness import seed_global_generators


def score_agent(
    block: FamilyParams,
    module: ModuleType,
    settings: Any,
    weights: Weights,
    job: ScoringJob,
    with_untrained: bool = True,
) -> None:
    if block.family.takes_solver_of(module):
        for given in (weights, None) if with_untrained else (weights,):
            _score(block, agent_solvers(module, settings, given, job), job, given is None)
    else:
        evaluate = block.family.module("evaluate").evaluate
        seed_global_generators(job.seed)
        evaluate(settings, weights, job)


def score_baseline(block: FamilyParams, module: ModuleType, settings: Any, job: ScoringJob) -> None:
    seed_global_generators(job.seed)
    if not block.family.takes_solver_of(module):
        module.evaluate(settings, job)
    else:
        with job.solving("making its solver"):
            solvers = _by_variant(module.solver(settings, job), job)
        _score(block, solvers, job, untrained=False)


def baseline_jobs(
    block: FamilyParams, name: str, data: Mapping[str, Path], out: Path
) -> list[ScoringJob]:
    """One for each seed that it runs."""
    module, settings = block.method("baselines", name)
    runs = 1 if getattr(module, "DETERMINISTIC", False) else getattr(settings, "most_seeds", None)
    return [
        ScoringJob(name=name, out=out, seed=seed, data=data, evaluation=block.evaluation())
        for seed in block.outline.seeds[:runs]
    ]


def agent_solvers(
    module: ModuleType, settings: Any, weights: Weights | None, job: ScoringJob
) -> Mapping[str, Any]:
    """The generators start as they did for `train`, so the untrained self is where that began."""
    seed_global_generators(job.seed)
    job.variant, job.untrained = "", weights is None
    with job.solving("making its solver"):
        return _by_variant(module.solver(settings, weights, job), job)


def _score(
    block: FamilyParams, solvers: Mapping[str, Any], job: ScoringJob, untrained: bool
) -> None:
    score = block.family.module("scoring").score
    for variant, solver in solvers.items():
        seed_global_generators(job.seed)  # so that adding a variant changes no other's scores
        job.variant = variant
        score(solver, job, variant=variant, untrained=untrained)


def _by_variant(made: Any, job: ScoringJob) -> Mapping[str, Any]:
    if made is None or (isinstance(made, Mapping) and not made):
        raise MethodError(f"{job.name}: `solver` returned {made}, which is no solver")
    solvers = made if isinstance(made, Mapping) else {"": made}
    for variant in solvers:
        if not isinstance(variant, str) or "/" in variant or variant == "untrained":
            cause = "a variant's name is text with no /, and is not `untrained`"
            raise MethodError(f"{job.name}: `solver` returned the variant {variant!r}; {cause}")
    return solvers
