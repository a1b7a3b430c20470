"""A process that has the libraries loaded, and forks a stage for each request on its input.

multiprocessing's forkserver cannot serve: it would not be started by `workflow/stage`, which sets
each stage's environment and which users may edit, and its children skip users' exit handlers.
"""

import atexit
import json
import os
import signal
import socket
import sys
import traceback
from contextlib import suppress
from typing import Any, NoReturn

from rlyard.study.code.libraries import preload
from rlyard.study.params.blocks import read_params
from rlyard.study.stage.run import run_stage

LARGEST_REQUEST = 100_000


def serve() -> int:
    """A request comes with two pipes: for the stage's output, and for its exit code."""
    requests = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    watchers: list[int] = []
    while (received := socket.recv_fds(requests, LARGEST_REQUEST, 2))[0]:
        request, (output, ending) = json.loads(received[0]), received[1]
        preload(request["libraries"])
        with suppress(ValueError):
            read_params()  # which keeps what it has parsed
        if not (watcher := os.fork()):
            requests.close()
            if not (stage := os.fork()):
                os.close(ending)
                signal.signal(signal.SIGINT, on_interrupt)
                _become(request, output)
            with suppress(OSError):
                os.close(output)
                os.write(ending, str(os.waitstatus_to_exitcode(os.waitpid(stage, 0)[1])).encode())
            os._exit(0)
        os.close(output)
        os.close(ending)
        watchers = [pid for pid in [*watchers, watcher] if not os.waitpid(pid, os.WNOHANG)[0]]
    for pid in watchers:
        os.waitpid(pid, 0)
    os._exit(0)  # tearing torch down takes half a second


def _become(request: dict[str, Any], output: int) -> NoReturn:
    code = 1
    try:
        for stream in (1, 2):
            os.dup2(output, stream)
        os.close(output)
        os.environ.update(request["environment"])
        sys.argv[1:] = request["arguments"]
        atexit._clear()  # those are the server's
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed()  # as in a fresh process, and not alike in every stage
        code = run_stage(request["arguments"])
        atexit._run_exitfuncs()
    except SystemExit as ending:
        print(ending, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(code)
