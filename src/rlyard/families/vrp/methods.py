"""The methods that ship, by name."""

from pathlib import Path

from rlyard.contract import InputError
from rlyard.families.vrp.agents.steered import policy_from
from rlyard.families.vrp.search.constants import CONSTANT_SETS
from rlyard.families.vrp.search.policy import Policy
from rlyard.learn.weights import load_weights

METHODS = ("learned", "rule", "tuned", "published", "savings")
LEAST_FOR_LEARNED = 20  # customers
SHIPPED_WEIGHTS = Path(__file__).with_name("steered.safetensors")


def default_method(customers: int) -> str:
    """On a handful of customers, the learned policy now and then misses the optimum."""
    return "learned" if customers >= LEAST_FOR_LEARNED else "rule"


def policy_of(method: str, weights: Path = SHIPPED_WEIGHTS) -> Policy | None:
    """What `search` takes. Savings alone has no policy."""
    if method == "savings":
        return None
    if method != "learned":
        return Policy.of_constants(CONSTANT_SETS[method])
    arrays = load_weights(weights, "vrp")[0]
    try:
        return policy_from(arrays)
    except InputError as error:
        raise InputError(f"{weights}: {error}") from None
