"""Hands its arguments, folder, variables and streams to a fork, and ends as that does."""

import marshal
import os
import socket
import sys

with socket.socket(socket.AF_UNIX) as server:
    server.connect(os.environ["RLYARD_TEST_FORKS"])
    socket.send_fds(server, [b"."], [0, 1, 2])
    request = sys.argv[1:], os.getcwd(), dict(os.environ), os.getpid()  # noqa: PTH109
    server.sendall(marshal.dumps(request))
    answer = server.makefile("rb").read()
sys.exit(int(answer) if answer else "the fork was killed")
