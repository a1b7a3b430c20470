"""The reward for a step. Only training knows the errors that it is made of."""

from torch import Tensor

from rlyard.families.bbo.neural.agent import Reward


def reward(kind: Reward, before: Tensor, after: Tensor, first: Tensor) -> Tensor:
    """From the best errors before and after the step, and in the first population. All are > 0."""
    match kind:
        case "log_drop":
            return before.log10() - after.log10()
        case "drop":
            return (before - after) / first
        case "percent_drop":
            return 100 * (before - after) / first
        case "success":
            return 200 * (after < before).double() - 100
        case "relative_drop":
            return 100 * (1 - after / before)
        case "squared_progress":
            return 50 * ((1 - after / first).square() - (1 - before / first).square())
