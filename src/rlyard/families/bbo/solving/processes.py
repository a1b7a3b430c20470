"""Worker processes that report each cost as it comes.

The standard pools do not fit. When one worker dies, multiprocessing's waits for ever, and that of
concurrent.futures drops the work of all the others.
"""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import wait
from typing import Any

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.solving.objective import Objective, Outcome, described
from rlyard.families.bbo.solving.run import Run


class Raised:
    """An error on its way out of a worker. Pickling drops a traceback, so it goes as a note."""

    def __init__(self, error: BaseException) -> None:
        self.error = error

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            copy = pickle.loads(pickle.dumps(self.error))
        except Exception:
            copy = RuntimeError(described(self.error))
        with suppress(AttributeError):
            copy.add_note("In a worker:\n" + "".join(traceback.format_exception(self.error)))
        return Raised, (copy,)


class Processes:
    def __init__(self, objective: Objective, most: int) -> None:
        # Asking for the default context would fix it, and the user could no longer choose.
        method = multiprocessing.get_start_method(allow_none=True)
        self._context: Any = multiprocessing.get_context(
            method or multiprocessing.get_all_start_methods()[0]
        )
        if self._context.get_start_method() != "fork":
            try:
                pickle.dumps(objective)
            except Exception as error:
                raise InputError(f"workers need a fun and args that pickle: {error}") from None
        self._objective, self._most = objective, most
        self._processes: dict[Any, Any] = {}  # by our end of their pipes

    def evaluate(self, run: Run) -> None:
        """After an error or the time limit nothing more starts, but what has started is kept."""
        rows = run.waiting()[::-1]
        busy: dict[Any, int] = {}
        raised: dict[int, Raised] = {}
        while not run.reached:
            while rows and len(busy) < self._most and not (raised or run.stopped):
                pipe = next((one for one in self._processes if one not in busy), None)
                pipe = pipe or self._start()
                busy[pipe] = rows.pop()
                with suppress(OSError):  # it has died, which reading will show
                    pipe.send(run.points[busy[pipe]])
            if not busy:
                break
            for pipe in wait(list(busy)):
                row, answer = busy.pop(pipe), self._receive(pipe)
                if isinstance(answer, Raised):
                    raised[row] = answer
                else:
                    run.record(row, *answer)
        if raised and not run.reached:
            raise raised[min(raised)].error

    def close(self) -> None:
        for pipe in list(self._processes):
            self._end(pipe)

    def _start(self) -> Any:
        ours, theirs = self._context.Pipe()
        process = self._context.Process(target=_serve, args=(self._objective, theirs))
        process.start()
        theirs.close()
        self._processes[ours] = process
        return ours

    def _receive(self, pipe: Any) -> Outcome | Raised:
        try:
            return pipe.recv()
        except (EOFError, OSError):
            error = RuntimeError(f"a worker died, with the exit code {self._end(pipe)}")
            return (math.inf, described(error)) if self._objective.skips_errors else Raised(error)

    def _end(self, pipe: Any) -> int:
        process = self._processes.pop(pipe)
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode


def _serve(objective: Objective, pipe: Any) -> None:
    # Ctrl-C is the parent's to act on. SIG_IGN would pass to the programs that fun runs.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    np.random.seed()  # or forked workers would all draw the same noise
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # its threads do not survive a fork
    with suppress(EOFError, OSError):
        while True:
            point = pipe.recv()
            try:
                answer: Outcome | Raised = objective.outcome(point)
            except BaseException as error:
                answer = Raised(error)
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()
            pipe.send(answer)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
