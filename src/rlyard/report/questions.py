"""Poses a family's named questions: for each task, which method meets which rival."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rlyard.contract import suggestion
from rlyard.report.comparisons import UNTRAINED
from rlyard.report.scoreboard import Scoreboard, agent_of

STANDARD = ("learned", "control", "classical")
CONTROL = STANDARD[1]
EQUAL_COST = 1.25  # times the agent's
Entry = Mapping[str, Any]


@dataclass(frozen=True)
class Question:
    task: str
    name: str
    metric: str
    method: str
    rival: str
    margin: float | None
    among: int = 1  # the rivals that test scores chose from
    chosen_on_test: bool = False  # the method, for want of validation scores
    looks: Sequence[Sequence[int]] = ()  # those recorded, after the first
    changed: Sequence[str] = ()  # what differs from the record
    basis: str = ""  # stands for all that chose the two methods, timings aside


@dataclass(kw_only=True)
class Agenda:
    """`named` and `margins` are as in params.yaml, and `recorded` as in rounds.yaml."""

    board: Scoreboard
    named: Mapping[str, Entry | None] = field(default_factory=dict)
    margins: Mapping[str, float | None] = field(default_factory=dict)
    recorded: Mapping[str, Entry] = field(default_factory=dict)
    own_agents: Collection[str] = ()  # those whose file is the study's
    chance: Collection[str] = ()
    equal_budgets: bool = False
    notes: list[str] = field(default_factory=list)  # of what params name in vain

    def questions(self) -> list[Question]:
        board, judged = self.board, self.board.judged_by()
        tasks = {task for metric in board.metrics for task in board.tasks(metric)}
        self._note_unknown_names(tasks)
        self.named = {**self._of_own_agents(), **self.named}
        general = [*STANDARD, *(key for key in self.named if "/" not in key)]
        keys = [(task, name) for task in judged for name in general]
        keys += [(task, name) for task, _, name in (key.rpartition("/") for key in self.named)]
        found: list[Question] = []
        for task, name in dict.fromkeys(keys):
            if task in tasks and (question := self._pose(task, name)):
                found.append(question)
        contests = {(q.task, q.method, q.rival) for q in found if q.name == "classical"}
        found = [
            q
            for q in found
            if q.name != CONTROL
            or (q.task, q.method, q.rival) not in contests
            or self._entry(q.task, q.name)
        ]
        for key, entry in self.named.items():
            is_asked = any(key in (q.name, f"{q.task}/{q.name}") for q in found)
            if entry is not None and not is_asked:
                self.notes.append(f"The question {key} is left out: no task has both its methods.")
        self.notes[:] = dict.fromkeys(self.notes)
        return found

    def _of_own_agents(self) -> dict[str, Entry]:
        """Asks of a user's agent too, where params give the usual questions to other methods."""
        scored = set(map(agent_of, self.board.trained))
        entries = [entry for entry in self.named.values() if entry and "method" in entry]
        # A duel with another agent, such as a copy's with its parent, answers neither question.
        asked = {
            agent_of(entry["method"])
            for entry in entries
            if agent_of(entry.get("rival", "")) not in scored - {agent_of(entry["method"])}
        }
        return {
            f"{agent}_{name}": {"method": agent, "like": name}
            for agent in self.own_agents
            if entries and agent in scored - asked
            for name in ("learned", "classical")
        }

    def _note_unknown_names(self, tasks: Collection[str]) -> None:
        metrics, methods = self.board.metrics, self.board.methods
        places = [*metrics, *sorted(tasks), *(f"{t}/{m}" for t in sorted(tasks) for m in metrics)]
        entries = [entry for entry in self.named.values() if entry]
        sides = [entry.get(side) for entry in entries for side in ("method", "rival")]
        declining = [side for side in dict.fromkeys(sides) if side and self.board.declined(side)]
        self.notes += [f"{side} has no score; its logs say why." for side in declining]
        groups: list[tuple[str, str, Sequence[Any], list[str]]] = [
            ("margins", "task or metric", list(self.margins), places),
            ("questions", "task", [key.rpartition("/")[0] for key in self.named], sorted(tasks)),
            ("questions", "metric", [entry.get("metric") for entry in entries], list(metrics)),
            ("questions", "method", sides, [*methods, *map(agent_of, methods), *declining]),
        ]
        for key, noun, names, known in groups:
            self.notes += [
                f"In {key}, no {noun} is {name}, so that name is ignored; {suggestion(name, known)}"
                for name in names
                if name and name not in known
            ]

    def _entry(self, task: str, name: str) -> Entry | None:
        """What params say of it: a task's own entry over the general one. None leaves it out."""
        general = self.named.get(name, {})
        own = self.named.get(f"{task}/{name}", general)
        return None if own is None else {**(general or {}), **own}

    def _pose(self, task: str, name: str) -> Question | None:
        board, entry = self.board, self._entry(task, name)
        if entry is None:
            return None
        contest = self._entry(task, "classical") or {}
        if entry.get("like") == "classical" and "rival" in contest and "method" not in contest:
            entry = {**entry, "rival": contest["rival"]}  # it is named for whichever agent
        usual = board.judged_by().get(task, board.main_metric)
        metric = entry.get("metric", usual)
        if metric not in board.metrics or task not in board.tasks(metric):
            return None
        record = self.recorded.get(f"{task}/{name}", {})
        # A recorded choice stands only against other timings, and not against other scores.
        basis = self._basis(task, metric, entry)
        frozen = record if record.get("basis") == basis else {}

        methods = self._ran(task, metric, entry.get("method"))
        if not methods and name not in STANDARD and "method" in entry:
            return None
        methods = methods or self._ran(task, metric, contest.get("method")) or board.trained
        method, chosen_on_test = board.best_agent(task, metric, methods)
        if method is None:
            return None

        named = [m for m in self._ran(task, metric, entry.get("rival")) if m != method]
        alike = [m for m in named if m.partition("/")[2] == method.partition("/")[2]]
        like = entry.get("like", name)
        rivals = alike or named or self._usual_rivals(task, like, metric, method)
        allowed = named or (board.methods_on(task, metric) if like in STANDARD else [])
        if frozen.get("method") == method and frozen.get("rival") in allowed:
            rival, among = frozen["rival"], frozen["among"]
        elif rivals:
            rival, among = self._best(task, metric, rivals), len(rivals)
        else:
            return None

        places = [f"{task}/{metric}", *([task] if metric == usual else []), metric]
        margins = [self.margins[place] for place in places if place in self.margins]
        margin = margins[0] if margins else board.metrics[metric].margin
        now = {"metric": metric, "method": method, "rival": rival, "margin": margin}
        changed = [key for key in now if record and record.get(key) != now[key]]
        looks = record.get("looks", ()) if set(changed) <= {"margin"} else ()
        return Question(
            task, name, metric, method, rival, margin, among, chosen_on_test, looks, changed, basis
        )

    def _basis(self, task: str, metric: str, entry: Entry) -> str:
        entered = sorted(self.board.methods_on(task, metric))
        means = [(m, f"{self.board.interval(task, m, metric).estimate:.6g}") for m in entered]
        return f"{zlib.crc32(repr([sorted(entry.items()), means]).encode()):08x}"

    def _ran(self, task: str, metric: str, name: str | None) -> list[str]:
        """The method of that name, or that agent's variants, if they ran the task."""
        entered = self.board.methods_on(task, metric)
        variants = [m for m in entered if agent_of(m) == name and not m.endswith(UNTRAINED)]
        return [m for m in entered if m == name] or variants

    def _usual_rivals(self, task: str, name: str, metric: str, method: str) -> list[str]:
        board, entered = self.board, self.board.methods_on(task, metric)
        controls = [m for m in board.controls(method) if m in entered]
        unskilled = [m for m in controls if m.endswith(UNTRAINED) or agent_of(m) in self.chance]
        if name == "learned":
            return unskilled
        if name == CONTROL:
            return [m for m in controls if m not in unskilled]
        baselines = [m for m in entered if m in board.baselines and m != method]
        skilled = [m for m in baselines if agent_of(m) not in self.chance]
        most = EQUAL_COST * board.cpu_seconds(task, method, metric)
        cheap = [
            m for m in skilled if self.equal_budgets or board.cpu_seconds(task, m, metric) <= most
        ]
        return (cheap or skilled or baselines) if name == "classical" else []

    def _best(self, task: str, metric: str, rivals: Sequence[str]) -> str:
        """By test score, and among equals the cheapest."""

        def rank(rival: str) -> tuple[float, float]:
            loss = self.board.sign(metric) * self.board.interval(task, rival, metric).estimate
            return float(f"{loss:.9g}"), self.board.cpu_seconds(task, rival, metric)

        return min(rivals, key=rank)
