"""Evaluation in parallel, by processes of our own or by a user's map."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager, suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import numpy as np

from rlyard.contract import InputError
from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.objective import Batch, Objective, Outcome, described
from rlyard.families.bbo.solving.options import is_number

Workers = int | Callable[..., Iterable[Any]]


def checked_workers(workers: Any) -> Workers:
    if callable(workers):
        return workers
    if not (is_number(workers) and (workers >= 1 or workers == -1) and float(workers).is_integer()):
        raise InputError(
            "workers should be a number of processes, -1 for all cores, or a function like map;"
            f" got {workers!r:.60}"
        )
    return int(workers)


@contextmanager
def evaluator(objective: Objective, workers: Workers) -> Iterator[Callable[[Batch], None]]:
    """What gives a batch's waiting points their costs."""
    if callable(workers):
        yield partial(_evaluate_by_map, workers, objective)
    elif workers == 1:
        yield objective.evaluate
    else:
        with closing(Processes(objective, _cores() if workers == -1 else workers)) as processes:
            yield processes.evaluate


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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


class _Answer(NamedTuple):
    """It names its point, since a map such as imap_unordered keeps no order."""

    point: tuple[float, ...]
    outcome: Outcome | Raised


def _evaluate_by_map(map_like: Callable[..., Any], objective: Objective, batch: Batch) -> None:
    rows, raised = batch.waiting(), None
    waiting: dict[tuple[float, ...], list[int]] = defaultdict(list)
    for row in reversed(rows):
        waiting[tuple(batch.points[row])].append(row)
    answers = map_like(partial(_answer, objective), list(batch.points[rows]))
    is_finished = isinstance(answers, Sized)  # then every cost is kept, whatever comes first
    for answer in answers if isinstance(answers, Iterable) else ():
        if not (isinstance(answer, _Answer) and waiting[answer.point]):
            break
        row = waiting[answer.point].pop()
        if isinstance(answer.outcome, Raised):
            raised = raised or answer.outcome
        else:
            batch.record(row, *answer.outcome)
        if (raised or batch.stopped) and not is_finished:
            break
    if raised and not batch.reached:
        raise raised.error
    if any(waiting.values()) and not batch.stopped:
        raise InputError(
            "workers(function, points) should give what function returns for each point"
        )


def _answer(objective: Objective, point: Array) -> _Answer:
    """An error comes back as a value, since a pool would drop the other points' costs with it."""
    try:
        return _Answer(tuple(point), objective.outcome(point))
    except Exception as error:
        return _Answer(tuple(point), Raised(error))


class Processes:
    """Worker processes that report each cost as it comes.

    The standard pools do not fit. When one worker dies, multiprocessing's waits for ever, and that
    of concurrent.futures drops the work of all the others.
    """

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

    def evaluate(self, batch: Batch) -> None:
        """After an error or the time limit nothing more starts, but what has started is kept."""
        rows = batch.waiting()[::-1]
        busy: dict[Any, int] = {}
        raised: dict[int, Raised] = {}
        while not batch.reached:
            while rows and len(busy) < self._most and not (raised or batch.stopped):
                pipe = next((one for one in self._processes if one not in busy), None)
                pipe = pipe or self._start()
                busy[pipe] = rows.pop()
                with suppress(OSError):  # it has died, which reading will show
                    pipe.send(batch.points[busy[pipe]])
            if not busy:
                break
            for pipe in wait(list(busy)):
                row, answer = busy.pop(pipe), self._receive(pipe)
                if isinstance(answer, Raised):
                    raised[row] = answer
                else:
                    batch.record(row, *answer)
        if raised and not batch.reached:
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
