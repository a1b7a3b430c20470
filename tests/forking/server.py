"""Loads the libraries, and for each client forks a process that does what `python` would."""

import atexit
import fcntl
import gc
import importlib
import io
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path

import configargparse
import numpy as np
import psutil
import snakemake.cli
from matplotlib.figure import Figure

FOLDER = Path(__file__).parent


def load_libraries(with_torch):
    gc.disable()
    for line in (FOLDER / "libraries.txt").read_text().splitlines():
        if not line.startswith("#"):
            with suppress(ImportError):  # a newer version may lack it, which only costs time
                importlib.import_module(line)
    snakemake.cli.get_argument_parser()  # which searches for plugins, once
    remember_where_arguments_end()
    for kind in ("png", "pdf"):  # the first drawing loads much more
        figure = Figure(layout="constrained")
        figure.subplots().plot([0, 1])
        figure.savefig(io.BytesIO(), format=kind)
    if with_torch:
        for name in ("gymnasium", "torch", "safetensors.torch"):
            importlib.import_module(name)
        importlib.import_module("numba").njit(lambda: 0)()  # it sets itself up at its first call
    assert "rlyard" not in sys.modules
    gc.freeze()
    gc.set_threshold(50_000)  # as in conftest.py
    gc.enable()


def remember_where_arguments_end():
    """Snakemake's parser works this out again for each of its options, which is slow."""
    parser, name = configargparse.ArgumentParser, "_find_end_of_this_parsers_args"
    if find := getattr(parser, name, None):
        found = cache(lambda self, words: find(self, list(words)))
        setattr(parser, name, lambda self, words: found(self, tuple(words)))


def take_the_place_of(client):
    """Returns the client's arguments."""
    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    arguments, folder, variables, client_pid = marshal.load(client.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    entries = variables.get("PYTHONPATH", "").split(os.pathsep)
    sys.path[:0] = [str(Path(entry).absolute()) for entry in entries if entry]
    sys.executable = str(FOLDER / "bin/python3")
    sys.orig_argv = [sys.executable, *arguments]
    np.random.seed()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if "RLYARD_TEST_BLANK_FIGURES" in variables:  # a figure is still built, but not rendered
        save = Figure.savefig
        Figure.savefig = lambda _, *place, **options: save(Figure((1, 1)), *place, **options)

    # A stage looks for DVC among its ancestors.
    pid, true_parent = os.getpid(), psutil.Process.ppid
    psutil.Process.ppid = lambda self: client_pid if self.pid == pid else true_parent(self)

    # SIGIO ends this process if the client is killed, as by a timeout.
    fcntl.fcntl(client, fcntl.F_SETOWN, pid)
    fcntl.fcntl(client, fcntl.F_SETFL, os.O_ASYNC)
    return arguments


def run(arguments):
    """The exit code of `python -P -m MODULE ...` or of `python SCRIPT ...`."""
    try:
        if arguments[:2] == ["-P", "-m"]:
            sys.argv = arguments[2:]
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as ending:
        if isinstance(ending.code, int | None):
            return int(ending.code or 0)
        print(ending.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def serve(listener):
    signal.signal(signal.SIGCHLD, reap)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as client:
            if os.fork():
                continue
            try:
                listener.close()
                code = run(take_the_place_of(client))
                threading._shutdown()
                atexit._run_exitfuncs()
                sys.stdout.flush()
                sys.stderr.flush()
                client.sendall(b"%d" % code)
            finally:
                os._exit(0)


if __name__ == "__main__":
    load_libraries(with_torch=sys.argv[2] == "True")
    serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
