"""A toy family: learn which arm of a slot machine usually pays best."""

from pydantic import Field

from rlyard.contract import Family, Metric, Settings


class DataSettings(Settings):
    machines: int = Field(ge=1)


FAMILY = Family(
    title="Slot machines",
    metrics={"payout": Metric(label="Mean payout", better="higher")},
    agents={"averager": "averager", "gradient": "gradient"},
    baselines={"first_arm": "first_arm"},
    data=DataSettings,
)
