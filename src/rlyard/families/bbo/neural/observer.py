"""What an agent is shown of a backbone."""

from typing import Protocol

from torch import Tensor

from rlyard.families.bbo.search.backbone import Action


class Observer(Protocol):
    """It is made once the first population has its costs. It never learns the optimum's value,
    and adding a constant to every cost changes nothing that it shows."""

    def update(self, action: Action) -> None:
        """Takes note of the generation that this action made."""

    def observe(self) -> Tensor:
        """Features that lead with [episodes, individuals]."""
