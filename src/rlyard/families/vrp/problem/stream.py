"""Instances to train on: fresh ones, and the user's."""

import zlib
from collections.abc import Sequence

import numpy as np

from rlyard.contract import Training
from rlyard.families.vrp.problem import distributions
from rlyard.families.vrp.problem.cases import load_cases
from rlyard.families.vrp.problem.instance import Instance
from rlyard.families.vrp.problem.mixed import mixed
from rlyard.families.vrp.problem.view import NO_FLEETS
from rlyard.files.faults import DeclinedData


class Stream:
    """An endless series of training instances.

    An instance depends only on the job's seed and its own number.

    `mixed_share` of the generated ones are fleet problems, with `mixed_customers` if that is given.
    If it is 0, those in the user's folders are left out too. `windows_share` is of the others.
    """

    def __init__(
        self,
        job: Training,
        customers: Sequence[int],
        windows_share: float,
        folder_share: float,
        mixed_share: float = 0.0,
        mixed_customers: Sequence[int] | None = None,
    ) -> None:
        self.seed, self.customers = job.seed, customers
        self.mixed_customers = mixed_customers or customers
        self.windows_share, self.mixed_share = windows_share, mixed_share
        self.generates = "generated" in job.data
        self.folder_share = folder_share if self.generates else 1.0
        cases = load_cases(folder for name, folder in job.data.items() if name != "generated")
        self.own = [case.instance for case in cases if mixed_share or case.instance.is_plain]
        if cases and not self.own:
            key = "train_folders" if self.generates else "data.folder"
            cause = f"{job.name} takes none of the files to train on: {NO_FLEETS}"
            raise DeclinedData(f"params.yaml: vrp.{key}: {cause}")

    def has(self, is_mixed: bool) -> bool:
        """Whether there are fleet problems, or plain ones. The user's files may lack either."""
        return self.generates or bool(self._own_of(is_mixed))

    def instance(self, number: int, is_mixed: bool | None = None) -> Instance:
        """`is_mixed` settles whether it is a fleet problem."""
        generator = np.random.default_rng([self.seed, zlib.crc32(b"training problems"), number])
        own = self._own_of(is_mixed)
        if own and generator.random() < self.folder_share:
            return own[generator.integers(len(own))]
        if is_mixed is None:
            is_mixed = self.mixed_share > 0 and generator.random() < self.mixed_share
        if is_mixed:
            size = distributions.draw_size(generator, *self.mixed_customers)
            return mixed(generator, size, str(number))
        is_timed = generator.random() < self.windows_share
        make = distributions.windows if is_timed else distributions.capacity
        return make(generator, distributions.draw_size(generator, *self.customers), str(number))

    def _own_of(self, is_mixed: bool | None) -> list[Instance]:
        return [own for own in self.own if is_mixed is None or own.is_plain != is_mixed]
