"""Learning from feedback: find a secret bag of pegs from a teacher's ratings."""

from rlyard.contract import Family, Metric
from rlyard.families.feedback.settings import DataSettings

FAMILY = Family(
    title="Learning from feedback",
    metrics={
        "attempts": Metric(
            label="Attempts to find the secret", better="lower", pooled=False, margin=0.1
        )
    },
    agents={"bayesian": "agents.bayesian"},
    baselines={kind: f"baselines.{kind}" for kind in ("guesser", "informed", "optimal")},
    data=DataSettings,
    cpu_only=["bayesian"],
)
