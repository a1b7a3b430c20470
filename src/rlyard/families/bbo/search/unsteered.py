"""A backbone that does the same in every generation."""

from collections.abc import Sequence

import torch
from torch import Tensor

from rlyard.families.bbo.search.backbone import Action, Backbone


class Unsteered:
    """Every individual takes the first option of each choice, and the given parameters."""

    def __init__(self, backbone: Backbone, choices: int, parameters: Sequence[float]) -> None:
        batch, self.backbone = backbone.batch, backbone
        values = torch.tensor(parameters, dtype=torch.float32, device=batch.device)
        self.action = Action(
            batch.counters(backbone.size, choices), values.expand(batch.episodes, backbone.size, -1)
        )

    def ask(self) -> Tensor:
        if self.backbone.used:
            self.backbone.vary(self.action)
        return self.backbone.trials

    def tell(self, costs: Tensor) -> None:
        self.backbone.tell(costs)
