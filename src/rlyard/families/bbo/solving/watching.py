"""What a caller sees of a run in progress: callbacks, a progress bar, and the best at an error."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult
from tqdm import tqdm

from rlyard.families.bbo.solving.result import result_of
from rlyard.families.bbo.solving.run import Run


class ProgressBar:
    """On stderr. It follows each evaluation, since one batch may take hours."""

    def __init__(self, run: Run) -> None:
        self._run, self._shown = run, math.nan
        self._bar = tqdm(total=run.budget, initial=run.evaluations, unit="eval", miniters=1)
        run.on_record = self.update

    def update(self) -> None:
        run = self._run
        if run.lowest != self._shown:
            self._shown = run.lowest
            self._bar.set_postfix_str(f"best={run.lowest:.6g}", refresh=False)
        self._bar.update(run.evaluations - self._bar.n)

    def close(self) -> None:
        self.update()
        self._bar.close()


def attach_result(error: BaseException, run: Run) -> None:
    """The error goes on its way, with the best point so far as its `result`."""
    run.settle()
    with suppress(Exception):  # nothing may hide the error itself
        result = result_of(run)
        if isinstance(getattr(error, "result", None), OptimizeResult | None):
            error.result = result  # type: ignore[attr-defined]
        if result is not None and isinstance(error, KeyboardInterrupt):
            error.add_note(
                f"After {result.nfev} evaluations the best cost is {result.fun}, at x ="
                f" {result.x.tolist()}. This exception's `result` holds them."
            )


def as_scipy_calls(callback: Callable[..., Any], budget: int) -> Callable[[OptimizeResult], bool]:
    """SciPy tells the forms of a callback apart by its parameters."""
    try:
        names = dict(inspect.signature(callback).parameters)
    except (TypeError, ValueError):  # some built-in functions have no signature
        names = {}
    required = [p for p in names.values() if p.default is p.empty and p.kind < p.VAR_POSITIONAL]

    def wants_to_stop(result: OptimizeResult) -> bool:
        try:
            if "intermediate_result" in names:
                answer = callback(intermediate_result=result)
            elif "convergence" in names:
                answer = callback(result.x, convergence=result.nfev / budget)
            else:
                answer = callback(*(result.x, result.nfev / budget)[: max(1, len(required))])
        except StopIteration:
            return True
        return isinstance(answer, bool | np.bool_) and bool(answer)

    return wants_to_stop
