"""Starts the tests' commands as forks of a Python that has the libraries loaded.

Loading Snakemake, DVC, pandas and Matplotlib takes longer than a toy study's work. So `bin/`, put
first on the PATH, stands in for Python and the three tools: each runs `client.py`, which has
`server.py` fork. The server never loads rlyard, so a fork runs whichever copy its path leads to.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


def environment(fresh, with_torch=False):
    """The variables that make a command and its children forks, or else new processes."""
    path = [str(Path(sys.executable).parent), os.environ["PATH"]]
    # Even a fresh command meets bin/python3, in the .work/python of a study that a fork has run.
    variables = {"RLYARD_TEST_PYTHON": sys.executable}
    if not (fresh or "RLYARD_TEST_FRESH" in os.environ or sys.platform != "linux"):
        path.insert(0, str(FOLDER / "bin"))
        variables["PYTHONHASHSEED"] = "0"  # as the server has it
        variables["RLYARD_TEST_FORKS"] = _server_address(with_torch)
    return variables | {"PATH": os.pathsep.join(path)}


@cache
def _server_address(with_torch):
    """Torch and Numba have a server of their own, as they make every fork dearer."""
    folder = tempfile.mkdtemp()  # pytest's own folders can be too long for an address
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/forks")
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-P", FOLDER / "server.py", str(listener.fileno()), str(with_torch)],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": "", "PYTHONHASHSEED": "0"},
            stdin=subprocess.PIPE,  # it ends when this closes, however the tests end
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
        )
    atexit.register(shutil.rmtree, folder)
    atexit.register(server.communicate)
    return address
