"""Scores a trained agent, and the same agent as it was before training."""

from collections import defaultdict
from functools import partial

import numpy as np
import torch
from torch import Tensor

from rlyard.contract import InputError, Scoring, Weights
from rlyard.families.bbo.neural.agent import TRAINED_ON, Agent
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.steering import Steered
from rlyard.families.bbo.problems.catalogue import Function, load_functions
from rlyard.families.bbo.records import save_choices
from rlyard.families.bbo.running import Start
from rlyard.families.bbo.scoring import score
from rlyard.families.bbo.search.arena import Arena
from rlyard.families.bbo.search.backbone import Action

Log = dict[tuple[str, int], list[Tensor]]  # by what was chosen, and the decision's number


def evaluate(agent: Agent, weights: Weights, job: Scoring) -> None:
    functions = load_functions(job.data["generated"])
    _require_unseen(functions, weights, job.name)
    device = job.device
    trained, untrained = (
        agent.trained(weights, job.name).to(device),
        agent.untrained(job.seed).to(device),
    )
    tasks = [function.task for function in functions]
    watched = next((task for task in tasks if task in agent.trains_on), tasks[0])
    log: Log = defaultdict(list)

    def start_on(task: str) -> Start:
        search = partial(_Watched, log) if task == watched else Steered
        return partial(search, agent, trained)

    score(start_on, job)
    score(lambda task: partial(Steered, agent, untrained), job, untrained=True)

    series: dict[str, list[float]] = defaultdict(list)
    for (name, _), values in log.items():
        series[f"{watched}/{name}"].append(torch.cat(values).mean().item())
    save_choices(job.out, {name: np.array(values, np.float32) for name, values in series.items()})


class _Watched(Steered):
    """Logs what the network chooses."""

    def __init__(self, log: Log, agent: Agent, network: Network, arena: Arena) -> None:
        super().__init__(agent, network, arena)
        self.log, self.decisions = log, 0

    def plan(self, outputs: Tensor) -> Action:
        tendencies = self.controls.tendencies(outputs)
        tendencies["time/progress"] = outputs.new_tensor([self.backbone.progress])
        for name, values in tendencies.items():
            self.log[name, self.decisions].append(values)
        self.decisions += 1
        return super().plan(outputs)


def _require_unseen(functions: list[Function], weights: Weights, name: str) -> None:
    for function in functions:
        if function.held_out and function.number in weights[TRAINED_ON]:
            raise InputError(
                f"params.yaml: bbo.data.test.held_out: {name} was trained on f{function.number},"
                " so that is not unseen; hold out the same functions under bbo.data.train"
            )
