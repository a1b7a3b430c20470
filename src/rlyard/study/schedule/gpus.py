"""Finds the GPUs without loading torch, and lends them to jobs."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from threading import Condition


def visible_gpus() -> list[str]:
    """Their ids, as CUDA_VISIBLE_DEVICES takes them."""
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    if named is None:  # CUDA may number them in another order than nvidia-smi
        return _output("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader").split()
    ids = (word.strip() for word in named.split(","))
    # CUDA stops reading at the first entry that is no device, such as -1.
    return list(takewhile(lambda word: word.isdigit() or word.startswith(("GPU-", "MIG-")), ids))


@cache
def cluster_has_gpus() -> bool:
    return "gpu" in _output("sinfo", "--noheader", "--format=%G")


class GpuPool:
    def __init__(self, ids: list[str], jobs_per_gpu: int) -> None:
        self._room = dict.fromkeys(ids, jobs_per_gpu)
        self._returned = Condition()
        self.slots = sum(self._room.values())

    @contextmanager
    def lend(self, wanted: bool) -> Iterator[str]:
        """The least busy GPU's id, or "" for a job that is to see none."""
        if not (wanted and self.slots):
            yield ""
            return
        with self._returned:
            self._returned.wait_for(lambda: any(self._room.values()))
            gpu = max(self._room, key=self._room.__getitem__)
            self._room[gpu] -= 1
        try:
            yield gpu
        finally:
            with self._returned:
                self._room[gpu] += 1
                self._returned.notify()


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""
