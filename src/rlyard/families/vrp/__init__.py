"""Vehicle routing. docs/vrp.md describes the methods and their settings."""

from rlyard.contract import Family, Metric
from rlyard.families.vrp.settings import DataSettings, EvaluationSettings

FAMILY = Family(
    title="Vehicle routing",
    metrics={
        "gap": Metric(label="Gap to the reference (%)", better="lower", log_scale=True, margin=0.1),
        "distance": Metric(label="Distance", better="lower", pooled=False),
        "routes": Metric(label="Routes", better="lower", pooled=False),
    },
    agents={"steered": "agents.steered"},
    baselines={"savings": "baselines.savings", "ruin_recreate": "baselines.ruin_recreate"},
    data=DataSettings,
    evaluation=EvaluationSettings,
    curves={"validation_gap": "Gap on validation (%)"},
    cpu_only=("steered",),
)
