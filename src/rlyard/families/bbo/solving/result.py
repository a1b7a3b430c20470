"""A run's outcome, as SciPy's OptimizeResult."""

import math
from typing import Any

from scipy.optimize import OptimizeResult

from rlyard.families.bbo.solving.feasible import FeasibleProposals
from rlyard.families.bbo.solving.run import Run
from rlyard.families.bbo.solving.unrepeated import Unrepeated

FINISHED, STOPPED, NOTHING_FINITE, NOTHING_FEASIBLE = range(4)


def result_of(run: Run) -> OptimizeResult | None:
    """None until there is a point to show."""
    best = run.best
    proposals = run.proposals.source if isinstance(run.proposals, Unrepeated) else run.proposals
    violations: dict[str, Any] = {}
    status, message = _ending(run)
    if isinstance(proposals, FeasibleProposals):
        miss = proposals.nearest_miss
        if best is not None:
            excess = proposals.excess_at(best)
        elif miss is not None and not miss.feasible:
            best, excess, status = miss.point, miss.excess, NOTHING_FEASIBLE
            message = (
                "No feasible point was found. x comes nearest, and exceeds the constraints by"
                f" {excess.max():.3g}."
            )
        else:
            return None
        worst = float(excess.max(initial=0))
        violations = {"maxcv": worst, "constr_violation": worst}
        violations["constr"] = proposals.constraints.by_constraint(excess)
    if best is None:
        return None
    if run.failures:
        message += (
            f" {run.failures} of {run.evaluations} evaluations raised an error, the first being"
            f" {run.first_error}"
        )
    return OptimizeResult(
        x=best.copy(),
        fun=run.lowest,
        nfev=run.evaluations,
        nit=run.batches,
        success=status == FINISHED,
        status=status,
        message=message,
        method=proposals.method.name,
        **violations,
    )


def _ending(run: Run) -> tuple[int, str]:
    if run.lowest == math.inf:
        return NOTHING_FINITE, "No evaluation gave a finite value."
    if run.reached:
        return FINISHED, "The target is reached."
    if not run.is_spent:
        cause = "The time limit came" if run.timed_out else "Stopped"
        return STOPPED, f"{cause} before the budget was spent."
    end = "The budget is spent"
    if not run.proposals.variables.dimension:
        end = "Every variable is fixed"
    elif run.evaluations < run.budget:
        end = "The search finds no new point to evaluate"
    if run.target > -math.inf:
        return STOPPED, f"{end}, and the target was not reached."
    return FINISHED, f"{end}."
