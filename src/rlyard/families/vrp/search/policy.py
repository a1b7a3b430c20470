"""What steers the search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    """The search's constants and weights."""
