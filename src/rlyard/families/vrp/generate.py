"""Makes the generated instances with their references, and reads folders of real ones."""

import zlib
from pathlib import Path

import numpy as np

from rlyard.contract import Job
from rlyard.families.vrp.problem.cases import RoutingCase, save_cases
from rlyard.families.vrp.problem.distributions import DISTRIBUTIONS, draw_size
from rlyard.families.vrp.search.solvers import reference_cost
from rlyard.families.vrp.settings import DataSettings
from rlyard.files.output import write_file


def generate(settings: DataSettings, job: Job) -> None:
    cases = []
    for entry in settings.sets:
        # The split and task are part of the seed, so no two sets share an instance.
        stream = zlib.crc32(f"{job.name} {entry.generator}".encode())
        for index in job.progress(range(entry.count), entry.generator):
            generator = np.random.default_rng([settings.seed, stream, index])
            size = draw_size(generator, *entry.customers)
            instance = DISTRIBUTIONS[entry.generator](generator, size, str(index))
            reference = reference_cost(instance, settings.reference_work)
            cases.append(RoutingCase(entry.generator, instance, reference, "search"))
    save_cases(job.out, cases)


def read_folder(folder: Path, job: Job) -> None:
    from rlyard.families.vrp.files.folders import read_cases

    cases, notes = read_cases(folder, job)
    save_cases(job.out, cases)
    write_file(job.out / "notes.txt", "".join(f"{note}\n" for note in notes))
