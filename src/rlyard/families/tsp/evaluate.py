"""Scores a trained policy, and its untrained self, under each of the agent's decodings."""

from collections.abc import Sequence
from functools import partial

from rlyard.contract import Scoring, Weights
from rlyard.families.tsp.neural.decoding import affordable_rollouts, decode
from rlyard.families.tsp.neural.policy import Policy
from rlyard.families.tsp.problem.instance import Instance, Tour
from rlyard.families.tsp.scoring import Examiner
from rlyard.families.tsp.search.iterated import compile_search, local_search
from rlyard.families.tsp.settings import Variant
from rlyard.families.tsp.training import TrainerSettings


def evaluate(settings: TrainerSettings, weights: Weights, job: Scoring) -> None:
    untrained, trained = (Policy(settings.network, job.seed).to(job.device) for _ in range(2))
    trained.import_weights(weights, job.name)
    variants = job.evaluation.decodings.get(settings.kind, ["greedy"])
    if "local_search" in variants:
        compile_search()
    examiner = Examiner(job, needs_coordinates=True)
    for policy in (trained, untrained):
        for variant in variants:
            examiner.score(partial(_solve, policy, variant, job), variant, policy is untrained)
    examiner.save_examples()


def _solve(
    policy: Policy, variant: Variant, job: Scoring, instances: Sequence[Instance]
) -> list[Tour]:
    size = len(instances[0])
    if variant == "local_search":
        kicks = job.evaluation.kicks_per_city * size
        return [
            local_search(instance, start=tour, kicks=kicks, seed=job.seed)
            for instance, tour in zip(
                instances, _solve(policy, "greedy", job, instances), strict=True
            )
        ]
    rollouts = affordable_rollouts(job.evaluation.rollouts, size)
    return decode(policy, instances, variant, rollouts=rollouts, seed=job.seed)
