"""Starts the stages' processes: forked from one that has the libraries loaded, or afresh."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from rlyard.study.base.layout import INSTALLED, LAUNCHER, package_folder

Reader = Callable[[bytes], None]  # is given each line of output


class Launcher:
    def __init__(self, forks: bool) -> None:
        # macOS's system libraries do not survive a fork, and a copied package may not serve.
        self._forks = forks and sys.platform == "linux" and package_folder() == INSTALLED
        self._server: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._turn = threading.Lock()

    def run(
        self,
        command: list[str],
        folder: str,
        environment: dict[str, str],
        libraries: Iterable[str],
        read: Reader,
    ) -> int:
        """The exit code, or minus the signal that ended it."""
        if not (self._forks and command[:2] == LAUNCHER and Path(folder).samefile(".")):
            return _run_afresh(command, folder, environment, read)
        request = {"arguments": command[2:], "environment": environment, "libraries": [*libraries]}
        (output, output_end), (ending, ending_end) = os.pipe(), os.pipe()
        with os.fdopen(output, "rb") as lines, os.fdopen(ending, "rb") as code:
            try:
                with self._turn:
                    message = json.dumps(request).encode()
                    socket.send_fds(self._requests(), [message], [output_end, ending_end])
            finally:
                os.close(output_end)
                os.close(ending_end)
            for line in lines:
                read(line)
            return int(code.read() or -signal.SIGKILL)

    def close(self) -> None:
        if self._server:
            self._server[1].close()
            self._server[0].wait()
            self._server = None

    def _requests(self) -> socket.socket:
        if self._server is None or self._server[0].poll() is not None:
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                self._server = subprocess.Popen([*LAUNCHER, "serve"], stdin=theirs.fileno()), ours
        return self._server[1]


def _run_afresh(command: list[str], folder: str, environment: dict[str, str], read: Reader) -> int:
    with subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        for line in process.stdout or ():
            read(line)
    return process.returncode
