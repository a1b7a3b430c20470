"""The methods that ship, by name."""

from rlyard.families.vrp.search.policy import Policy

METHODS = ("learned", "rule", "tuned", "published", "savings")
DEFAULT_METHOD = "learned"  # what measures best


def policy_of(method: str) -> Policy | None:
    """What `search` takes. Savings alone has no policy."""
    return None if method == "savings" else Policy()
