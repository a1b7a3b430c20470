"""Says in the report which test tasks no agent has a score on."""

import json
import logging

import pandas as pd

from rlyard.contract import Results
from rlyard.families.control.problem.tasks import TASKS


def draw(results: Results) -> None:
    taken: set[str] = set()
    for folders in results.outputs.values():
        scores = pd.read_csv(folders[0] / "scores.csv", dtype=str, keep_default_na=False)
        if scores.method.str.endswith("/untrained").any():  # which marks an agent
            taken.update(scores.task)
    tasks = json.loads((results.data["generated"] / TASKS).read_text())
    if left := [name for name in tasks if name not in taken]:
        note = (
            f"No agent has a score on {', '.join(left)}. An agent is scored on a test task only if"
            " it has learned it: list the task in data.train too, and an agent that takes it."
        )
        logging.getLogger("rlyard").warning(note)
        results.add_note(note)
