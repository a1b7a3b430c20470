"""Your own functions. params.yaml names them under `own`; docs/bbo.md shows how."""

import numpy as np


def spring_weight(x: np.ndarray) -> float:
    """An example: the lightest coil spring that meets four limits (Arora, 1989).

    Its bounds are [[0.05, 2], [0.25, 1.3], [2, 15]].
    """
    wire, coil, turns = x
    excesses = [
        1 - coil**3 * turns / (71785 * wire**4),
        (4 * coil - wire) * coil / (12566 * wire**3 * (coil - wire)) + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    ]
    return (turns + 2) * coil * wire**2 + 10 * sum(max(0, excess) for excess in excesses)
