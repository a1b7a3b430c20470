"""What a caller sees of a run in progress: callbacks, a progress bar, and the best at an error."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from scipy.optimize import OptimizeResult
from tqdm import tqdm

from rlyard.contract import InputError
from rlyard.families.bbo.solving.options import is_number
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


def attach_result(error: BaseException, run: Run | None) -> None:
    """The error goes on its way, with the best point so far as its `result`."""
    if run:
        run.settle()
    with suppress(Exception):  # nothing may hide the error itself
        result = run.result() if run else None
        if isinstance(getattr(error, "result", None), OptimizeResult | None):
            error.result = result  # type: ignore[attr-defined]
        if result is not None and isinstance(error, KeyboardInterrupt):
            error.add_note(
                f"After {result.nfev} evaluations the best cost is {result.fun}, at x ="
                f" {result.x.tolist()}. This exception's `result` holds them."
            )


class Callback:
    """A user's callback, called in the form that its parameters ask for."""

    def __init__(self, function: Any) -> None:
        if not callable(function):
            raise InputError(f"callback should be a function or None; got {function!r:.60}")
        self.function = function
        try:
            self.parameters = inspect.signature(function).parameters
            # A decorator may supply arguments, so only the outermost signature can rule a call out.
            outermost = inspect.signature(function, follow_wrapped=False)
        except (TypeError, ValueError):  # some built-in functions have no signature
            self.parameters = inspect.Signature().parameters
            return
        try:
            self._call(outermost.bind, OptimizeResult(x=None, convergence=0))
        except TypeError as error:
            raise InputError(
                "callback cannot be called as callback(intermediate_result),"
                f" callback(x, convergence) or callback(x): {error}"
            ) from None

    def __call__(self, run: Run) -> None:
        """Shows it the run's result so far. As in SciPy, any true answer stops the run."""
        result = run.result()
        assert result is not None
        result.convergence = result.nfev / run.budget
        try:
            wants_to_stop = bool(self._call(self.function, result))
        except StopIteration:
            wants_to_stop = True
        if wants_to_stop and not run.stopped:
            run.stopped, run.interruption = True, "The callback stopped the search"

    def _call(self, function: Callable[..., Any], result: OptimizeResult) -> Any:
        if "intermediate_result" in self.parameters:
            return function(intermediate_result=result)
        positional = [p for p in self.parameters.values() if p.kind <= p.VAR_POSITIONAL]
        # A default such as a list shows that a second parameter holds something else.
        if any(p.kind is p.VAR_POSITIONAL for p in positional[:1]) or any(
            p.default is p.empty or p.default is None or is_number(p.default)
            for p in positional[1:2]
        ):
            return function(result.x, result.convergence)
        if "convergence" in self.parameters:
            return function(result.x, convergence=result.convergence)
        return function(result.x)
