"""A packaged agent as a solver, which logs what its network chooses."""

from collections import defaultdict
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rlyard.contract import Scoring, Weights
from rlyard.families.bbo.neural.design import Design
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.problems.catalogue import load_functions, require_unseen
from rlyard.families.bbo.running import BatchedSolver, Start
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.episodes import EpisodeBatch
from rlyard.families.bbo.solvers import Solver

Log = dict[tuple[str, int], list[Tensor]]  # by what was chosen, and the decision's number


def steered_solver(design: Design, weights: Weights | None, job: Scoring) -> Solver:
    if weights is None:
        return _SteeredSolver(design, design.untrained(job.seed), job.device, watched=None)
    functions = load_functions(job.data["generated"])
    require_unseen(functions, weights, job.name)
    tasks = [function.task for function in functions]
    watched = next((task for task in tasks if task in design.settings.trains_on), tasks[0])
    return _SteeredSolver(design, design.trained(weights, job.name), job.device, watched)


class _SteeredSolver(BatchedSolver):
    def __init__(self, design: Design, network: Network, device: str, watched: str | None) -> None:
        """Batches run on `device`, and single runs on the CPU. Only one task's choices are kept."""
        super().__init__(partial(Steered, design, network))
        self.design, self.network, self.watched = design, deepcopy(network).to(device), watched
        self.log: Log = defaultdict(list)

    def start_on(self, task: str) -> Start:
        search = partial(_Watched, self.log) if task == self.watched else Steered
        return partial(search, self.design, self.network)

    def choices(self) -> dict[str, NDArray[np.float32]]:
        series: dict[str, list[float]] = defaultdict(list)
        for (name, _), values in self.log.items():
            series[f"{self.watched}/{name}"].append(torch.cat(values).mean().item())
        return {name: np.array(values, np.float32) for name, values in series.items()}


class _Watched(Steered):
    def __init__(self, log: Log, design: Design, network: Network, batch: EpisodeBatch) -> None:
        super().__init__(design, network, batch)
        self.log, self.decisions = log, 0

    def plan(self, outputs: Tensor) -> Action:
        tendencies = self.controls.tendencies(outputs)
        tendencies["time/progress"] = outputs.new_tensor([self.backbone.progress])
        for name, values in tendencies.items():
            self.log[name, self.decisions].append(values)
        self.decisions += 1
        return super().plan(outputs)
