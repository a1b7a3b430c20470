"""Every point of a box of integers in turn."""

import numpy as np

from rlyard.families.bbo.problem.box import Array
from rlyard.families.bbo.solving.variables import Variables

BATCH = 64


class Grid:
    def __init__(self, variables: Variables) -> None:
        self.variables, self.count, self.told = variables, int(variables.count), 0

    def ask(self) -> Array:
        variables, free = self.variables, self.variables.free
        numbers = np.arange(self.told, min(self.told + BATCH, self.count))
        sizes = (variables.upper - variables.lower + 1)[free].astype(np.int64).tolist()
        points = np.tile(variables.lower, (len(numbers), 1))
        points[:, free] += np.column_stack(np.unravel_index(numbers, sizes))
        return variables.scaled(points)

    def tell(self, costs: Array) -> None:
        self.told += len(costs)
