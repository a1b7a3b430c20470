"""Perfect play, in the games that are solved. Its cost includes the solving."""

from rlyard.contract import MethodSettings, Scoring
from rlyard.families.games.scoring import score
from rlyard.families.games.solver import Solution
from rlyard.families.games.tasks import load_tasks
from rlyard.scoring import Stopwatch

DETERMINISTIC = True


class Settings(MethodSettings):
    pass


def evaluate(settings: Settings, job: Scoring) -> None:
    for task in load_tasks(job.data["generated"]).values():
        if task.rules["solve"]:
            with Stopwatch() as clock:
                solution = Solution(task.game)
            score(job, task, solution.rate, clock.seconds)
