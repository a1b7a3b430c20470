"""Control on the Gymnasium API: tabular learners and DQN, beside exact optima and plain rules."""

from rlyard.contract import Family, Metric
from rlyard.families.control.settings import DataSettings

_TABULAR = ("q_learning", "n_step_q", "monte_carlo", "model_based")
_NEURAL = ("dqn", "reinforce", "cross_entropy", "ppo")

FAMILY = Family(
    title="Control",
    metrics={
        "return": Metric(label="Return of an episode", better="higher", pooled=False),
        "steps": Metric(label="Steps in an episode", better="lower", pooled=False),
        "episodes_to_best_path": Metric(
            label="Training episodes until the greedy path was first a best one (all, if never)",
            better="lower",
            pooled=False,
        ),
    },
    agents={kind: f"agents.{kind}" for kind in (*_TABULAR, *_NEURAL)},
    baselines={kind: f"baselines.{kind}" for kind in ("random", "value_iteration", "controller")},
    data=DataSettings,
    cpu_only=_TABULAR,
)
