"""How often a verdict is false, on simulated studies.

Each cell is 1,000 studies, or as many as the argument says. A study begins with 3 seeds and 16
instances, and takes up to four looks, as `rlyard decide` does. One side has seeds, or both do.

The first table gives the share of false verdicts when the methods are equal, and when one is worse
by exactly the margin, so that `same` is false. The margin is one seed's standard deviation, except
in the last five rows, where the instances hold the variance. With `failing` seeds a fifth fail,
and `rare` means that a twentieth of the instances hold the whole difference.

The second gives how often a question is decided, and at what cost, with 20 s a training, 600 s to
spend, and seeds that deviate by half a margin.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlyard.report.looks import GROWTH, LEVELS, SEEDS, Look, Rule
from rlyard.report.statistics import Scores, difference_of

MARGIN, BUDGET, FIRST, INSTANCES = 1.0, 600.0, Look(3, 1), 16
SHAPES: dict[str, Callable[[np.random.Generator, int], Scores]] = {
    # Each has a mean of 0 and a variance of 1. The long tail is that of bad scores.
    "normal": lambda draw, n: draw.standard_normal(n),
    "t": lambda draw, n: draw.standard_t(3, n) / 3**0.5,
    "exponential": lambda draw, n: 1 - draw.exponential(size=n),
    "lognormal": lambda draw, n: (1.6487 - draw.lognormal(size=n)) / 2.1612,
    "failing": lambda draw, n: (0.2 - (draw.random(n) < 0.2) + draw.normal(0, 0.08, n)) / 0.408,
}


class World(NamedTuple):
    """The sizes are standard deviations, in margins."""

    seeded_sides: int
    seeds: str = "normal"
    instances: str = "normal"  # or rare: a twentieth of them hold the whole difference
    of_seed: float = 1.0
    of_score: float = 1.0
    of_instance: float = 1.0


class Outcome(NamedTuple):
    false: float
    decided: float
    seconds: float


WORLDS = [
    *(World(sides, shape) for sides in (2, 1) for shape in SHAPES),
    *(World(n, "normal", shape, 0.2, 0.5, 3.0) for n in (2, 1) for shape in ("t", "lognormal")),
]
RARE = World(1, instances="rare", of_seed=0, of_score=0)
QUIET = World(2, of_seed=0.5)


def price(look: Look) -> float:
    """20 s to train, 0.02 s for a seed's runs on an instance, and 0.1 s to make one."""
    return 20 * look.seeds + INSTANCES * look.growth * (0.02 * look.seeds + 0.1)


def tables(draw: np.random.Generator, world: World, gain: float) -> list[Scores]:
    """Both sides at the largest look, of which the others are the top left corners."""
    seeds, instances = SEEDS[-1], INSTANCES * GROWTH[-1]
    sides = [np.zeros((1, instances)), np.zeros((1, instances))]
    for side in range(world.seeded_sides):
        luck = world.of_seed * SHAPES[world.seeds](draw, seeds)
        sides[side] = luck[:, None] + world.of_score * draw.standard_normal((seeds, instances))
    if world.instances == "rare":
        gains = gain * 20.0 * (draw.random(instances) < 0.05)
    else:
        gains = gain + world.of_instance * SHAPES[world.instances](draw, instances)
    return [sides[0] + gains, sides[1]]


def decide(sides: Sequence[Scores]) -> tuple[str, Look]:
    rule, look = Rule(MARGIN), FIRST
    for number, level in enumerate(LEVELS, 1):
        gain = difference_of(*([side[: look.seeds, : INSTANCES * look.growth]] for side in sides))
        verdict = rule.verdict(gain, level)
        if verdict != "open":
            break
        following = rule.next_look(gain, look, LEVELS[number:], price, price(FIRST) + BUDGET)
        if following is None:
            break
        look = following
    return verdict, look


def simulate(world: World, gain: float, studies: int) -> Outcome:
    draw = np.random.default_rng(1)
    verdicts, looks = zip(*(decide(tables(draw, world, gain)) for _ in range(studies)), strict=True)
    wrong = ["better"] * (gain <= 0) + ["worse"] * (gain >= 0)
    wrong += ["same", "identical"] * (abs(gain) >= MARGIN)
    return Outcome(
        false=sum(verdict in wrong for verdict in verdicts) / studies,
        decided=1 - verdicts.count("open") / studies,
        seconds=sum(map(price, looks)) / studies,
    )


def lines(studies: int) -> Iterator[str]:
    yield "| Sides with seeds | Seeds | Instances | False, if equal | False, at the margin |"
    yield "|---|---|---|---|---|"
    for world in [*WORLDS, RARE]:
        rates = (f"{simulate(world, gain, studies).false:.1%}" for gain in (0, -MARGIN))
        yield f"| {' | '.join([*map(str, world[:3]), *rates])} |"
    yield "\n| Difference, in margins | Decided | Mean CPU seconds |\n|---|---|---|"
    for gain in (0, 0.5, 1, 2, 4):
        outcome = simulate(QUIET, gain, studies)
        yield f"| {gain} | {outcome.decided:.0%} | {outcome.seconds:.0f} |"


if __name__ == "__main__":
    for line in lines(int(sys.argv[1]) if sys.argv[1:] else 1000):
        print(line, flush=True)
