"""The environment: choose an injected node, then the node to link it to, until the budget ends."""

import numpy as np

from rlyard.families.graph.victims import Array, Victims, normalised

NODE_INPUTS = 12
LEGAL, IS_INJECTED, IS_SOURCE = range(3)  # the first of them


class Attack:
    """A batch of episodes in step. An action is a node's index."""

    def __init__(self, victims: Victims) -> None:
        self.victims, self.rows = victims, np.arange(len(victims.labels))
        self.edges, self._logits = np.zeros((len(self.rows), 0), np.int64), victims.logits()
        self.sources: Array | None = None  # of the edges that are half chosen

    @property
    def left(self) -> int:
        return int(self.victims.budget[0]) - self.edges.shape[1]

    def step(self, actions: Array) -> Array:
        """The reward is the accuracy that was lost, in nodes."""
        if self.sources is None:
            self.sources = actions
            return np.zeros(len(actions))
        victims, before = self.victims, self._correct()
        edges = ((self.sources - victims.nodes) * victims.nodes + actions)[:, None]
        self.victims, self.edges = victims.linked(edges), np.hstack([self.edges, edges])
        self.sources, self._logits = None, self.victims.logits()
        return before - self._correct()

    def observe(self) -> Array:
        """For each node its inputs, then its row of the normalised adjacency. None of the inputs
        depends on how the classes are numbered."""
        victims, nodes, sources = self.victims, self.victims.nodes, self.sources
        seen = np.zeros((*victims.adjacency.shape[:2], NODE_INPUTS), np.float32)
        margins, degrees = victims.margins(self._logits), victims.adjacency.sum(2)
        at_stake = victims.tested & (margins > 0)
        seen[:, nodes:, IS_INJECTED] = 1
        seen[..., 3], seen[..., 4] = degrees**-0.5, 1 / (1 + self.left)
        own = [victims.tested, at_stake, np.tanh(margins / 3), at_stake * np.exp(-np.abs(margins))]
        seen[:, :nodes, 5:9] = np.stack(own, 2)
        if sources is None:
            seen[:, nodes:, LEGAL] = 1
        else:
            seen[self.rows, sources, IS_SOURCE] = 1
            seen[:, :nodes, LEGAL] = victims.adjacency[self.rows, sources, :nodes] == 0
            # How near each node would be to falling, if pulled towards the source's own logits.
            voice = victims.projected[self.rows, sources, None].clip(0) @ victims.readout
            pull = voice * (degrees[self.rows, sources, None, None] + 1) ** -0.5
            for column, share in enumerate((0.05, 0.15, 0.4), start=9):
                pulled = victims.margins(self._logits + share * pull)
                seen[:, :nodes, column] = at_stake * (1 - np.tanh(pulled)) / 2
        return np.concatenate([seen, normalised(victims.adjacency)], 2)

    def _correct(self) -> Array:
        return ((self.victims.margins(self._logits) > 0) & self.victims.tested).sum(1)
