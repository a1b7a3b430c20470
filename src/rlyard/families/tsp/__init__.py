"""The travelling salesman problem. docs/tsp.md describes the methods and their settings."""

from rlyard.contract import Family, Metric
from rlyard.families.tsp.settings import DataSettings, EvaluationSettings

FAMILY = Family(
    title="Travelling salesman",
    metrics={
        "gap": Metric(label="Gap to the optimum (%)", better="lower", log_scale=True, margin=0.1),
        "length": Metric(label="Tour length", better="lower", pooled=False),
    },
    agents={
        "attention": "agents.attention",
        "pomo": "agents.pomo",
    },
    baselines={
        "nearest_neighbour": "baselines.nearest_neighbour",
        "farthest_insertion": "baselines.farthest_insertion",
        "local_search": "baselines.local_search",
    },
    data=DataSettings,
    evaluation=EvaluationSettings,
    curves={"validation_gap": "Greedy gap on validation (%)"},
)
