"""Finds the GPUs without loading torch, and lends them to jobs."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from threading import Condition, Lock

from rlyard.study.work.devices import Need

_SHARES_OF_A_CARD = 4


def visible_gpus() -> list[str]:
    """Their ids, as CUDA_VISIBLE_DEVICES takes them."""
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    if named is None:  # CUDA may number them in another order than nvidia-smi
        return _devices_in(_output("nvidia-smi", "-L"))
    ids = (word.strip() for word in named.split(","))
    # CUDA stops reading at the first entry that is no device, such as -1.
    return list(takewhile(lambda word: word.isdigit() or word.startswith(("GPU-", "MIG-")), ids))


def gpu_partition(usual: str | None) -> str | None:
    """Chooses a Slurm partition that has GPUs: the usual one, the default, or the most patient."""
    listed = _gpu_partitions()
    names = [name.removesuffix("*") for name in listed]
    if usual and set(usual.split(",")) & set(names):
        return usual
    defaults = [name.removesuffix("*") for name in listed if name.endswith("*")]
    return next(iter(defaults + names), None)


class GpuPool:
    """Each card has slots. A job takes one or all of them, but always one under `jobs_per_gpu`."""

    def __init__(self, ids: list[str], jobs_per_gpu: int | None) -> None:
        self._room = dict.fromkeys(ids, jobs_per_gpu or _SHARES_OF_A_CARD)
        self._slots_of_a_large_job = 1 if jobs_per_gpu else _SHARES_OF_A_CARD
        self._returned = Condition()
        self._next_in_line = Lock()  # or small jobs could keep a large one waiting to the end
        self.slots = sum(self._room.values())

    def slots_for(self, need: Need) -> int:
        if not (need and self.slots):
            return 0
        return self._slots_of_a_large_job if need == "card" else 1

    @contextmanager
    def lend(self, need: Need) -> Iterator[str]:
        """Yields the least busy GPU's id, or "" for a job that is to see none."""
        slots = self.slots_for(need)
        if not slots:
            yield ""
            return
        with self._next_in_line, self._returned:
            self._returned.wait_for(lambda: max(self._room.values()) >= slots)
            gpu = max(self._room, key=self._room.__getitem__)
            self._room[gpu] -= slots
        try:
            yield gpu
        finally:
            with self._returned:
                self._room[gpu] += slots
                self._returned.notify()


def _devices_in(listing: str) -> list[str]:
    """A card that MIG has divided is followed by its instances, which stand in for it."""
    cards: list[list[str]] = []
    for uuid in re.findall(r"\b(?:GPU|MIG)-[\w/-]+", listing):
        if uuid.startswith("GPU-") or not cards:
            cards.append([])
        cards[-1].append(uuid)
    return [uuid for card in cards for uuid in card[1:] or card]


@cache
def _gpu_partitions() -> list[str]:
    """Lists those that are up, the longest time limit first. The default's name ends in *."""
    rows = _output("sinfo", "--noheader", "--sort=-l", "--format=%P %G %a").splitlines()
    return [
        name
        for name, resources, *state in (row.split() for row in rows if row.strip())
        if re.search(r"\bgpu\b", resources) and state in ([], ["up"])
    ]


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""
