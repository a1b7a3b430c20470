"""Scores the edges that a method chooses, by running each classifier afresh."""

from collections.abc import Callable

from rlyard.contract import Scoring
from rlyard.families.graph.victims import Array, Victims, load_victims
from rlyard.scoring import Stopwatch


def score(
    job: Scoring, choose: Callable[[Victims], Array | None], untrained: bool = False
) -> dict[str, Array]:
    """`choose` gives each graph's edges, or None for a case that is too large for it."""
    chosen = {}
    for name, victims in load_victims(job.data["generated"]).items():
        with Stopwatch() as clock:
            edges = choose(victims)
        if edges is None:
            continue
        chosen[name] = edges
        if edges.shape[1] > victims.budget[0]:
            raise ValueError(f"{job.name} injected more edges than {name} allows")
        before, after = victims.accuracy(), victims.linked(edges).accuracy()
        scores = {
            str(k): {"accuracy_lost": before[k] - after[k], "accuracy": after[k]}
            for k in range(len(edges))
        }
        job.record(name, scores, cpu_seconds=clock.seconds, untrained=untrained)
    return chosen
