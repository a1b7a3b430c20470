"""A backbone that a network steers."""

from collections import deque

import torch
from torch import Tensor

from rlyard.families.bbo.neural.design import Design
from rlyard.families.bbo.neural.layers import Network
from rlyard.families.bbo.neural.observer import Observer
from rlyard.families.bbo.search.backbone import Action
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
