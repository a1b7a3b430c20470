"""Any compiled function's errors at many points."""

from rlyard.families.bbo.search.portfolio.landscapes.bbob import bbob_error
from rlyard.families.bbo.search.portfolio.landscapes.cec import cec_error
from rlyard.families.bbo.search.portfolio.landscapes.generated import generated_error
from rlyard.families.bbo.search.portfolio.landscapes.landscape import BBOB, CEC, Landscape
from rlyard.families.bbo.search.portfolio.state import Array, kernel


@kernel
def fill_errors(land: Landscape, points: Array, errors: Array, work: Array) -> None:
    """One for each entry of `errors`. `work` is [2, D]."""
    for k in range(len(errors)):
        if land.suite == BBOB:
            errors[k] = bbob_error(land, points[k], work[0], work[1])
        elif land.suite == CEC:
            errors[k] = cec_error(land, points[k], work[0], work[1])
        else:
            errors[k] = generated_error(land, points[k], work[0], work[1])
