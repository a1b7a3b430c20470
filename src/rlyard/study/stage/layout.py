"""Where a study keeps things. Paths are relative to the study, which is the working directory."""

from dataclasses import dataclass
from pathlib import Path

PARAMS = Path("params.yaml")
RESULTS = Path("results")
LOGS = Path("logs")
WORK = Path(".work")
AGENTS = Path("agents")
DVC_CLAIMS = Path(".dvc/tmp/rwlock")  # the files that each live DVC process reads and writes
GENERATED = "generated"
WEIGHTS = "weights.safetensors"


@dataclass(frozen=True)
class Layout:
    """The folders of one family."""

    family: str

    @property
    def results(self) -> Path:
        return RESULTS / self.family

    @property
    def section(self) -> Path:
        return RESULTS / "sections" / self.family

    def data(self, split: str, name: str = GENERATED) -> Path:
        return Path("data") / self.family / split / name

    def pin(self, agent: str) -> Path:
        return self.results / "agents" / agent

    def training(self, agent: str, seed: int) -> Path:
        return self.pin(agent) / str(seed)

    def cell(self, agent: str, row: str, column: str, seed: int) -> Path:
        """One training run of a search over settings."""
        return self.pin(agent) / "cells" / f"{row},{column}" / str(seed)

    def ranking(self, agent: str) -> Path:
        return self.pin(agent) / "search"

    def scores(self, method: str, seed: int | None = None) -> Path:
        """An agent has a folder for each seed. A baseline runs all its seeds into one."""
        folder = self.results / "scores" / method
        return folder if seed is None else folder / str(seed)


def log_file(arguments: list[str]) -> Path:
    """The log of the stage `workflow/stage STEP [FAMILY [NAME [SEED]]]`."""
    step, family, rest = arguments[0], arguments[1:2], arguments[2:]
    return LOGS.joinpath(*family, "-".join([step, *rest]) + ".log")
