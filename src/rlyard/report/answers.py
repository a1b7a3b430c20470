"""Answers a family's questions: replays their looks, and prices those that stay open."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rlyard.report.comparisons import independent
from rlyard.report.looks import LEVELS, Look, Rule
from rlyard.report.questions import EQUAL_COST, Question
from rlyard.report.scoreboard import Scoreboard, agent_of, read_tables
from rlyard.report.statistics import (
    LEAST_SEEDS,
    LEVEL,
    Estimate,
    Scores,
    difference_of,
    equal_groups,
)

BUDGET = 300.0  # CPU seconds for one question, beyond the first round
_BLOCK = re.compile(r"(\d+):(.*)", re.DOTALL)
Row = dict[str, Any]


@dataclass(frozen=True)
class Sample:
    """Both sides' scores at one look."""

    means: tuple[float, float]
    gain: Estimate  # positive if the method is better
    problems: int  # of a fixed suite; otherwise 0
    lack: str  # for any test to be made


@dataclass(kw_only=True)
class Judge:
    """`Section` explains the fields."""

    board: Scoreboard
    seeds: Sequence[int]
    training: Mapping[str, float]  # by agent, the CPU seconds of a seed
    further: Sequence[Path] = ()
    has_rounds: bool = False
    budget: float = BUDGET
    capped: Collection[str] = ()  # the baselines that get no further seeds
    growth_seconds: Callable[[str], float | None] = field(default=lambda task: None)
    stratum: Callable[[str, str], str | None] = field(default=lambda task, instance: None)
    chance: Collection[str] = ()
    equal_budgets: bool = False

    def answers(self, questions: Sequence[Question]) -> list[Row]:
        return [
            self._answer(q, [other for other in questions if other is not q]) for q in questions
        ]

    def _answer(self, question: Question, others: Sequence[Question]) -> Row:
        board, sides = self.board, (question.method, question.rival)
        parts = board.parts(question.task, question.metric)
        seeded = [self._is_seeded(question, side) for side in sides]
        # A task that is scored exactly has one instance, which a block would only repeat.
        can_grow = all(
            self.growth_seconds(part) is not None and board.instances(part, question.method) > 1
            for part in parts
        )
        rule = Rule(question.margin, can_grow, any(seeded))
        levels = [level / question.among for level in (LEVELS if self.has_rounds else [LEVEL])]
        looks = self._looks(question)

        samples: list[Sample] = []
        for look, level in zip(looks, levels, strict=False):
            if (sample := self._sample(question, look)) is None:
                break
            samples.append(sample)
            lack = sample.lack
            verdict = "open" if lack else rule.verdict(sample.gain, level)
            if verdict != "open":
                break
        number, sample = len(samples), samples[-1]
        look, level = looks[number - 1], levels[number - 1]
        sign = -board.sign(question.metric)
        difference, *ends = (sign * end + 0.0 for end in sample.gain.interval_at(level))
        low, high = (math.nan, math.nan) if lack else sorted(ends)
        seconds = [board.cpu_seconds(question.task, side, question.metric) for side in sides]
        instances = board.instances(question.task, question.method)
        row: Row = {
            "task": question.task,
            "question": question.name,
            "metric": question.metric,
            "method": question.method,
            "rival": question.rival,
            "difference": difference,
            "ci_low": low,
            "ci_high": high,
            "margin": question.margin,
            "seeds": max(sample.gain.seeds),
            "instances": sample.gain.instances,
            "verdict": verdict,
            "look": number,
            "level": level,
            "price": None,
            "among": question.among,
            "basis": question.basis,
            "recorded_looks": len(question.looks),
            "parts": parts,
            "seeded": seeded,
            "looks": [list(size) for size in looks[1:]],
            "prices": self._prices(question, seeded),
            "next": None,
            "forecast": None,
            "better": board.metrics[question.metric].better,
            "means": sample.means,
            "seconds_a_solve": [spent / instances for spent in seconds],
            "problems": sample.problems,
            "chosen_on_test": question.chosen_on_test,
            "against_chance": agent_of(question.rival) in self.chance,
            "changed": list(question.changed),
            "lack": lack,
        }
        if verdict == "open" and number < len(looks):
            row["lack"] = "The scores of its next recorded round are missing."
        elif verdict == "open":
            row["lacks_only_seeds"] = not lack and rule.lacks_only_seeds(sample.gain, level)
            row |= self._plan(row, rule, sample.gain, look, self._price(row, others))
        if question.name == "classical":
            row["pay_off"] = self._pay_off(question, verdict)
            row["stronger"] = self._stronger(question)
        return row

    def _looks(self, question: Question) -> list[Look]:
        """The first, and the recorded ones that go beyond it."""
        looks = [Look(len(self.seeds), 1)]
        for seeds, growth in question.looks:
            look = Look(max(seeds, looks[-1].seeds), max(growth, looks[-1].growth))
            if look != looks[-1]:
                looks.append(look)
        return looks[: len(LEVELS)]

    def _is_seeded(self, question: Question, side: str) -> bool:
        if agent_of(side) in self.capped:
            return False
        ran = len(self.board.by_seed(question.task, side, question.metric))
        return side not in self.board.baselines or 1 < ran == len(self.seeds)

    @cached_property
    def _further(self) -> dict[Any, pd.DataFrame]:
        scores = read_tables(self.further, "scores.csv")
        scores = scores.drop_duplicates(["task", "method", "metric", "seed", "instance"])
        return {
            key: independent(cell.pivot(index="seed", columns="instance", values="value"))
            for key, cell in scores.groupby(["task", "method", "metric"])
        }

    def _table(self, question: Question, part: str, side: str, look: Look) -> pd.DataFrame | None:
        """Seeds by instances, or None if the look's scores are not all there."""
        first = self.board.table(part, side, question.metric)
        if look == (len(self.seeds), 1):
            return first
        more = self._further.get((part, side, question.metric))
        table = first if more is None else first.combine_first(more)
        seeds = list(first.index)
        if self._is_seeded(question, side):
            seeds = [*self.seeds, *sorted(set(table.index) - set(self.seeds))][: look.seeds]
            if len(seeds) < look.seeds:
                return None
        blocks = {
            name: int(match[1])
            for name in table.columns.difference(first.columns)
            if (match := _BLOCK.fullmatch(name))
        }
        wanted = range(1, look.growth.bit_length())
        names = [*first.columns, *(name for name in blocks if blocks[name] in wanted)]
        table = table.reindex(index=seeds, columns=names)
        is_whole = set(wanted) <= set(blocks.values()) and table.notna().to_numpy().all()
        return table if is_whole else None

    def _sample(self, question: Question, look: Look) -> Sample | None:
        ours: list[Scores] = []
        theirs: list[Scores] = []
        parts, problems = self.board.parts(question.task, question.metric), 0
        for part in parts:
            first = self._table(question, part, question.method, look)
            second = self._table(question, part, question.rival, look)
            if first is None or second is None or not first.columns.equals(second.columns):
                return None
            groups = self._problems(question, part, first.columns) if len(parts) == 1 else []
            problems = len(groups)
            for columns in groups or [list(first.columns)]:
                ours.append(first[columns].to_numpy(float))
                theirs.append(second[columns].to_numpy(float))
        sign = -self.board.sign(question.metric)
        gain = difference_of([sign * t for t in ours], [sign * t for t in theirs])
        our_mean, their_mean = (float(np.mean([t.mean() for t in s])) for s in (ours, theirs))
        lack = self.board.lack((question.method, question.rival), (ours, theirs), gain)
        return Sample((our_mean, their_mean), gain, problems, lack)

    def _problems(self, question: Question, part: str, names: Sequence[str]) -> list[list[str]]:
        """The instances of each problem of a fixed suite, if all have equally many, and several."""
        first = set(self.board.table(part, question.method, question.metric).columns)
        plain = {name: name if name in first else name.partition(":")[2] for name in names}
        return equal_groups({name: self.stratum(part, plain[name]) for name in names})

    def _prices(self, question: Question, seeded: Sequence[bool]) -> Row:
        task, metric, sides = question.task, question.metric, (question.method, question.rival)
        once = sum(self.growth_seconds(part) or 0.0 for part in self.board.parts(task, metric))
        prices: Row = {"training": {}, "seeded": 0.0, "once": once}
        for side, is_seeded in zip(sides, seeded, strict=True):
            runs = 1 if is_seeded else len(self.board.by_seed(task, side, metric))
            seconds = runs * self.board.cpu_seconds(task, side, metric)
            prices["seeded" if is_seeded else "once"] += seconds
            if agent_of(side) in self.training:
                prices["training"][agent_of(side)] = self.training[agent_of(side)]
        return prices

    def _price(self, row: Row, others: Sequence[Question]) -> Callable[[Look], float]:
        """What a look costs beyond the first round. Seeds that others have trained are free."""
        prices = row["prices"]
        trained = dict.fromkeys(prices["training"], len(self.seeds))
        for other in others:
            for agent in {agent_of(other.method), agent_of(other.rival)} & set(trained):
                trained[agent] = max(trained[agent], self._looks(other)[-1].seeds)

        def price(look: Look) -> float:
            training = sum(
                s * max(0, look.seeds - trained[a]) for a, s in prices["training"].items()
            )
            runs = look.seeds * look.growth - len(self.seeds)
            return float(training + runs * prices["seeded"] + (look.growth - 1) * prices["once"])

        return price

    def _plan(
        self, row: Row, rule: Rule, gain: Estimate, look: Look, price: Callable[[Look], float]
    ) -> Row:
        """The look to buy next, and the forecast of one that would decide."""
        levels = [level / row["among"] for level in LEVELS]
        options = sorted(rule.larger_than(look), key=price)
        if row["lack"]:  # there is no variance to plan by
            deciding = Look(LEAST_SEEDS, 1) if rule.is_seeded and look.seeds < 3 else None
            has_look = row["look"] < len(levels)
            following = (
                deciding if deciding and has_look and price(deciding) <= self.budget else None
            )
            forecast = deciding
        else:
            following = rule.next_look(gain, look, levels[row["look"] :], price, self.budget)
            deciding = rule.first_to_decide(gain, look, levels[-1], options)
            forecast = deciding or (rule.larger_than(look) or [look])[-1]
        plan: Row = {}
        if following:
            plan["next"] = {**following._asdict(), "price": price(following) - price(look)}
        if forecast:
            plan["price"] = price(forecast) - price(look)
            instances = gain.instances * forecast.growth // look.growth
            plan["forecast"] = {
                "seeds": forecast.seeds,
                "instances": instances,
                "decides": deciding is not None,
                "is_affordable": price(forecast) <= self.budget,
            }
        return plan

    def _stronger(self, question: Question) -> str | None:
        """The baseline with the best mean, if that is better than both sides'."""
        entered = [question.rival, question.method, *self.board.baselines]
        best = self.board.best(question.task, entered, question.metric)
        return None if best in entered[:2] else best

    def _pay_off(self, question: Question, verdict: str) -> Row:
        """Against the cheapest baseline that scores as well: how many times faster the agent is,
        and after how many solves that has repaid its training, if it has been shown to match."""
        board, task, metric = self.board, question.task, question.metric

        def loss(method: str) -> float:
            return board.sign(metric) * board.interval(task, method, metric).estimate

        peers = [
            name
            for name in board.methods_on(task, metric)
            if name in board.baselines and loss(name) <= loss(question.method)
        ]
        peer = min([question.rival, *peers], key=lambda name: board.cpu_seconds(task, name, metric))
        ours, theirs = (board.cpu_seconds(task, name, metric) for name in (question.method, peer))
        is_faster = theirs > EQUAL_COST * ours > 0 and not self.equal_budgets
        solves = None
        if is_faster and verdict in ("better", "same", "identical"):
            saved = (theirs - ours) / board.instances(task, question.method)
            solves = self.training.get(agent_of(question.method), 0.0) / saved
        return {"against": peer, "faster": theirs / ours if is_faster else None, "solves": solves}
