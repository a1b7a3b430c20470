"""A written rule for CartPole: push towards the side that the pole falls to. Make it your own."""

from typing import Any

from rlyard.contract import MethodSettings, Scoring
from rlyard.control import Policy, Solver, Task

DETERMINISTIC = True  # so it is scored once, and not once for each seed


class Settings(MethodSettings):
    foresight: float = 0.3
    """Seconds ahead at which the pole's angle is judged."""


def solver(settings: Settings, job: Scoring) -> Solver:
    def lean(observations: Any, masks: Any) -> Any:
        """An action for each row. If the task has masks, they are True where one is legal."""
        angle, spin = observations[:, 2], observations[:, 3]
        return (angle + settings.foresight * spin > 0).astype(int)

    def policy_for(task: Task) -> Policy | None:
        is_known = task.id.startswith("CartPole") and task.observation_space.shape == (4,)
        return lean if is_known else None  # None leaves the task out

    return policy_for
