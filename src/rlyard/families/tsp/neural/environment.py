"""The travelling salesman as a batched environment, for CPU and CUDA alike."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Observation(NamedTuple):
    coordinates: Tensor  # (B, n, 2)
    indices: Tensor  # (B, 2): the current city and the start
    mask: Tensor  # (B, n): 1 where a move is allowed


class TspEnvironment:
    """B instances of n cities. An episode has n - 1 steps, and its return is minus its length.

    A step pays minus the edge's length, and the last one also pays for the way home. With
    `sparse`, the last step pays for everything.

    Tours start at city 0. Given `starts` of shape (B, S), each instance is played S times at once,
    and actions, rewards, indices and masks gain that second dimension.
    """

    def __init__(self, coordinates: Tensor, starts: Tensor | None = None, sparse: bool = False):
        batch, size, _ = coordinates.shape
        if starts is None:
            starts = torch.zeros(batch, dtype=torch.long, device=coordinates.device)
        self.coordinates, self.sparse = coordinates, sparse
        self.mask = coordinates.new_ones(*starts.shape, size).scatter_(-1, starts[..., None], 0)
        self._path = [starts]

    @property
    def done(self) -> bool:
        return len(self._path) == self.coordinates.shape[1]

    @property
    def tours(self) -> Tensor:
        """The cities visited so far, in order."""
        return torch.stack(self._path, dim=-1)

    def observe(self) -> Observation:
        indices = torch.stack([self._path[-1], self._path[0]], dim=-1)
        return Observation(self.coordinates, indices, self.mask.clone())

    def step(self, action: Tensor, check: bool = True) -> tuple[Tensor, bool]:
        """Moves to the cities in `action`. Returns the reward, and whether the episode is over.

        A GPU has to wait for the check. A caller that obeys the mask can skip it, and then
        the last step checks the whole episode at once.
        """
        if self.done:
            raise ValueError("the episode is over")
        if check:
            self._require_legal(action)
        self.mask.scatter_(-1, action[..., None], 0)
        self._path.append(action.clone() if check else action)
        if not self.done:
            if self.sparse:
                return self.coordinates.new_zeros(action.shape), False
            return -self._length(self._path[-2:]), False
        if self.mask.any():
            raise ValueError("illegal move: a city was visited twice")
        unpaid = self._path if self.sparse else self._path[-2:]
        return -self._length([*unpaid, self._path[0]]), True

    def export_state(self) -> dict[str, Any]:
        """A copy that later steps leave alone."""
        return {"coordinates": self.coordinates.clone(), "tours": self.tours, "sparse": self.sparse}

    def import_state(self, state: dict[str, Any]) -> None:
        self.coordinates, self.sparse = state["coordinates"].clone(), state["sparse"]
        tours = state["tours"].clone()
        everything = self.coordinates.new_ones(*tours.shape[:-1], self.coordinates.shape[1])
        self.mask, self._path = everything.scatter_(-1, tours, 0), list(tours.unbind(-1))

    def _require_legal(self, action: Tensor) -> None:
        size = self.coordinates.shape[1]
        if action.shape != self._path[0].shape:
            raise ValueError(f"expected actions of shape {tuple(self._path[0].shape)}")
        if ((action < 0) | (action >= size)).any():
            raise ValueError(f"illegal move: cities are numbered 0 to {size - 1}")
        if len(repeats := (self.mask.gather(-1, action[..., None]) == 0).nonzero()):
            place = tuple(repeats[0, :-1].tolist())
            raise ValueError(
                f"illegal move: instance {place[0]} has visited city {action[place]} already"
            )

    def _length(self, path: list[Tensor]) -> Tensor:
        cities = torch.stack(path, dim=-1)
        index = cities.flatten(1)[..., None].expand(-1, -1, 2)
        points = self.coordinates.gather(1, index).view(*cities.shape, 2)
        return torch.hypot(*points.diff(dim=-2).unbind(-1)).sum(-1)
