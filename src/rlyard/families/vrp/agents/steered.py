"""Learns the policy that steers ruin and recreate, by evolution strategies (Salimans et al., 2017).

Each step draws an instance and a random change to every knob, and searches the instance twice with
one budget and seed: with the change, and with its opposite. The weights move towards the cheaper
side. Short searches are cheap and show the large effects, so most steps are short. Budgets
grow late, to end near the one at which the policy is to be used.

Fleet problems have a search and weights of their own, which are trained second.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from rlyard.contract import AgentSettings, Scoring, Training, Weights
from rlyard.pieces.vrp import (
    CONSTANTS,
    FACTS,
    KINDS,
    KNOBS,
    OFF_BELOW_ZERO,
    PLAIN_KNOBS,
    RULE,
    WORK_UNIT,
    Floats,
    Policy,
    Sizes,
    Solver,
    Start,
    Stream,
    Work,
    mean_gap,
    search,
    searching,
    validation_cases,
)

FREE_KNOBS = {"constants": CONSTANTS, "rule": CONSTANTS | RULE, "policy": KNOBS}
TIMED, FLEET = KINDS.index("timed"), KINDS.index("fleet")
BUDGET_RANGE = 4  # a step's budget is up to this many times less than the limit of the moment


class Settings(AgentSettings):
    learns: Literal["policy", "rule", "constants"] = "policy"
    """All the weights; or only the constants that the baseline `rule` or `tuned` has."""
    steps: int = Field(1200, ge=0)
    """Pairs of searches on plain problems."""
    customers: Sizes = Field([100, 200])
    """The least and the most in a generated training instance."""
    windows_share: float = Field(0.35, ge=0, le=1)
    """The share of generated training instances that have time windows."""
    mixed_steps: int = Field(0, ge=0)
    """Further pairs of searches, on mixed fleet problems."""
    mixed_customers: Sizes = Field([40, 100])
    """The least and the most in one of those."""
    folder_share: float = Field(0.5, ge=0, le=1)
    """The share of training instances that come from train_folders, if it names any."""
    least_work: Work = 0.04
    """The limit on a search's work as training starts. 1 is about a millisecond a customer."""
    most_work: Work = 0.3
    """That limit as training ends. Validation uses this much."""
    noise: float = Field(1.0, gt=0)
    """The size of a change, in each knob's own step."""
    learning_rate: float = Field(0.06, gt=0)
    """How far a step moves the weights at first. It falls to a quarter of this."""
    facts_rate: float = Field(0.1, ge=0)
    """The share of that rate for the weights on facts, such as the routes' length."""
    validations: int = Field(4, ge=1)
    """Points on the learning curve, after the first."""


def train(settings: Settings, job: Training) -> Weights:
    weights = policy_from(job.initial_weights).weights
    average, knows_fleets = weights.copy(), weights[:, FLEET].any()
    spread = np.full(len(KINDS), 0.005)  # the usual difference between a pair's log costs
    is_free = np.array([name in FREE_KNOBS[settings.learns] for name in KNOBS])
    is_told = np.array([settings.learns == "policy" or "budget" in fact for fact in FACTS])
    floor = np.full(weights.shape, -np.inf)
    floor[[name in OFF_BELOW_ZERO for name in KNOBS], : len(KINDS)] = 0
    shares = (settings.windows_share, settings.folder_share, settings.mixed_steps > 0)
    stream = Stream(job, settings.customers, *shares, settings.mixed_customers)
    cases, generator = validation_cases(job), np.random.default_rng(job.seed)

    def validate(step: int) -> None:
        solve = searching(Policy(average), job.seed, settings.most_work)
        job.record(step, validation_gap=mean_gap(solve, cases, job.name))

    steps = settings.steps + settings.mixed_steps * stream.has(is_mixed=True)
    plain_steps = settings.steps * stream.has(is_mixed=False)  # or else fleets get those too
    validated = np.linspace(0, steps, settings.validations + 1).round()
    validate(0)
    for step in job.resumable(steps, [weights, average, spread, generator]):
        is_mixed = step >= plain_steps
        age = step - plain_steps * is_mixed
        if step == plain_steps:
            weights[:] = average
            if not knows_fleets:  # most of what helps with time windows carries over
                weights[:, FLEET] = weights[:, TIMED]
        share = age / (steps - plain_steps if is_mixed else plain_steps)
        start = Start(stream.instance(step, is_mixed))
        work = settings.least_work * (settings.most_work / settings.least_work) ** share**2
        work /= BUDGET_RANGE ** generator.random()
        work *= WORK_UNIT * len(start.instance.customers)
        change = np.zeros(len(KNOBS))
        count = PLAIN_KNOBS if start.is_plain else len(KNOBS)
        change[:count] = generator.choice([-settings.noise, settings.noise], count)
        change *= is_free
        plus, minus = (log_cost(start, weights, side * change, step, work) for side in (1, -1))

        facts = start.facts(work)
        kind = int(facts[: len(KINDS)].argmax())
        spread[kind] += 0.02 * (abs(plus - minus) - spread[kind])
        advantage = np.clip((minus - plus) / (spread[kind] + 1e-9), -2, 2)
        # What helps with time windows often helps without, so each kind teaches the other a little.
        if kind != FLEET:
            facts[1 - kind] = 0.3
            facts *= not is_mixed  # a mixed problem can turn out plain, and those weights are done
        facts[len(KINDS) :] *= settings.facts_rate * is_told[len(KINDS) :]
        # Early on, the budget says only that all budgets are short.
        facts[["budget" in fact for fact in FACTS]] *= share
        weights += settings.learning_rate * (1 - 0.75 * share) * advantage * np.outer(change, facts)
        np.maximum(weights, floor, out=weights)  # below it, no change would have an effect
        average += (weights - average) / (1 + age / 4)  # mostly of the last quarter
        if step + 1 in validated:
            validate(step + 1)
    return {"policy": average}


def log_cost(start: Start, weights: Floats, change: Floats, seed: int, work: float) -> float:
    changed = weights.copy()
    changed[:, : len(KINDS)] += change[:, None]
    outcome = search(start, Policy(changed), seed=seed, work=work)
    if outcome.interrupted:
        raise KeyboardInterrupt
    return math.log(outcome.cost + 1e-9) + 0.05 * outcome.missed


def solver(settings: Settings, weights: Weights | None, job: Scoring) -> Solver:
    return searching(policy_from(weights), job.seed, job.evaluation.work)


def check_start(settings: Settings, weights: Weights) -> None:
    policy_from(weights)


def policy_from(weights: Weights | None) -> Policy:
    """The untrained policy is the published search."""
    if weights is None:
        return Policy()
    return Policy.of_stored(weights.get("policy", np.zeros(0)))
