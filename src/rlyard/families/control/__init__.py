"""Control on the Gymnasium API: tabular learners and DQN, beside exact optima and plain rules."""

from rlyard.contract import Family, Growth, Metric, More
from rlyard.families.control.settings import DataSettings

_TABULAR = ("q_learning", "n_step_q", "monte_carlo", "model_based")
_NEURAL = ("dqn", "reinforce", "cross_entropy", "ppo")


def _more(data: DataSettings, more: More) -> DataSettings | None:
    tasks = {name: rules for name, rules in data.tasks.items() if name == more.task}
    changes = {"tasks": tasks, "episodes": data.episodes * more.times}
    return data.model_copy(update=changes | {"seed": data.seed + more.seed}) if tasks else None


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
    growth=Growth(settings=_more),
    cpu_only=_TABULAR,
)
