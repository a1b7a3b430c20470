"""Spends no evaluation on a point whose cost is known, as rounding and repair would often do."""

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.methods import Evaluated
from rlyard.families.bbo.solving.proposals import Proposals

MOST_ROUNDS = 20
SHORTEST_ROUND = 100


class Unrepeated:
    """A method's budget counts proposals. Once that is spent it starts afresh with the evaluations
    that are left, unless it found nothing to evaluate. Then come the rest of a grid's points, if
    the budget has room for them all. `ask` may give no points."""

    def __init__(self, source: Proposals) -> None:
        self.source, self.variables, self.method = source, source.variables, source.method
        self.left = self._left_before_round = source.left
        self._known: dict[bytes, float] = {}
        self._rounds, self._all = 1, self.variables.count
        self._has_grid_ahead = self._all <= source.left

    def ask(self) -> Array:
        points = self.source.ask()
        self._keys = [point.tobytes() for point in points]
        rows = {key: row for row, key in enumerate(self._keys) if key not in self._known}
        self._new = list(rows)[: self.left]
        return points[[rows[key] for key in self._new]]

    def tell(self, costs: list[float]) -> None:
        self._known.update(zip(self._new, costs, strict=True))
        self.left = 0 if len(self._known) == self._all else self.left - len(costs)
        if self.left:
            self.source.tell([self._known[key] for key in self._keys])
        if self.left and not self.source.left:
            is_futile = self.left == self._left_before_round or self._rounds >= MOST_ROUNDS
            self._rounds += 1
            if is_futile and self._has_grid_ahead:
                self._has_grid_ahead, self._rounds = False, MOST_ROUNDS
                self.source.go_through_grid()
            else:
                self.restart(None, 0 if is_futile else self.left)

    def restart(self, start: Evaluated | None, budget: int) -> None:
        self.left = self._left_before_round = budget
        self.source.restart(start, budget and max(budget, SHORTEST_ROUND))
