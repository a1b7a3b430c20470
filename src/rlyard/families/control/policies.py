"""The greedy policy of a task's weights: a table called `values`, or else a network."""

from typing import Any

from numpy.typing import NDArray

from rlyard.contract import Weights
from rlyard.families.control.episodes import Policy
from rlyard.families.control.settings import Rules


def table_policy(values: NDArray[Any]) -> Policy:
    return lambda states, _: values[states].argmax(1)


def stored_policy(
    part: Weights, rules: Rules, device: str, fresh_seed: int | None = None
) -> Policy:
    """With a `fresh_seed`, the policy that such an agent has before it trains."""
    if "values" in part:
        return table_policy(part["values"] * (fresh_seed is None))
    from rlyard.families.control.neural.network import (  # torch is slow to load
        build_network,
        greedy,
    )

    start = part if fresh_seed is None else {}
    return greedy(build_network(rules, part["hidden"].tolist(), fresh_seed or 0, start).to(device))
