"""Serves a study's copy of an agent of rlyard 0.1, whose Settings were also its learner."""

from abc import abstractmethod

from rlyard.families.hls.neural.learner import Example, Learner
from rlyard.families.hls.neural.settings import TrainerSettings
from rlyard.families.hls.problem.cases import Case

Lesson = Example


class Agent(TrainerSettings, Learner):
    @property
    def settings(self) -> TrainerSettings:
        return self

    @abstractmethod
    def lessons(self, case: Case) -> list[Example]: ...

    def examples(self, case: Case) -> list[Example]:
        return self.lessons(case)
