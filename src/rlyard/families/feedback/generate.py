"""Every bag is a secret in every round, so a split is its settings and a stream of noise."""

import json
from pathlib import Path

from rlyard.contract import Job
from rlyard.families.feedback.settings import DataSettings
from rlyard.files.output import write_file


def generate(settings: DataSettings, job: Job) -> None:
    stream = 2 * settings.seed + (job.name == "test")
    write_file(job.out / "settings.json", json.dumps(settings.model_dump() | {"seed": stream}))


def load(folder: Path) -> DataSettings:
    return DataSettings.model_validate_json((folder / "settings.json").read_text())
