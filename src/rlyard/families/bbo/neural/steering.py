"""A backbone that a network steers, and the solver that logs what the network chooses."""

from collections import defaultdict, deque
from copy import deepcopy
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from rlyard.contract import Scoring, Weights
from rlyard.families.bbo.neural.design import Design, Observer
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.problem.catalogue import load_functions, require_unseen
from rlyard.families.bbo.problem.protocol import Solver
from rlyard.families.bbo.search.backbone import Action
from rlyard.families.bbo.search.batched import BatchedSolver, Start
from rlyard.families.bbo.search.episodes import EpisodeBatch


class Steered:
    """A search. The network decides every `hold` generations, and each draws actions afresh."""

    observer: Observer  # from the first population on

    def __init__(self, design: Design, network: Network, batch: EpisodeBatch) -> None:
        self.design, self.network, self.batch = design, network, batch
        self.backbone, self.controls = design.new_backbone(batch), design.controls
        self.planned: deque[Action] = deque()

    def ask(self) -> Tensor:
        if self.backbone.used:
            if not self.planned:
                with torch.no_grad():
                    self.plan(self.network.act(self.observer.observe()))
            self.backbone.vary(self.planned[0])
        return self.backbone.trials

    def tell(self, costs: Tensor) -> None:
        self.backbone.tell(costs)
        if self.planned:
            self.observer.update(self.planned.popleft())
        else:
            self.observer = self.design.new_observer(self.backbone)

    def plan(self, outputs: Tensor) -> Action:
        """Draws the coming generations' actions, and returns the first as it was drawn."""
        choices, draws = self.controls.sample(outputs, self.batch, self.design.settings.hold)
        self.planned.extend(map(Action, choices.unbind(1), draws.clamp(0, 1).unbind(1)))
        return Action(choices[:, 0].clone(), draws[:, 0].clone())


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
