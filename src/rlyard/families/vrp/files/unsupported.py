"""Knows the constraints that rlyard cannot keep by their names, so that none is passed over."""

import re

from rlyard.files.tables.columns import split_words

_FLEET = r"(vehicle|truck|van)s?"
_CONSTRAINTS = {
    "pickups and deliveries": r"pick ?ups?|collect(ion)?s?|returns",
    "backhauls": r"(back|line) ?hauls?",
    "release times": r"released?",
    "prizes, or optional stops": r"prizes?|profits?|penalty|penalties|rewards?|optional",
    "a limit on a route's length": r"max(imum)? (route )?(distance|length|km)|distance limit",
    "a limit on a route's duration": r"max(imum)? (route )?(duration|time|hours)|shift|overtime",
    "a limit on a route's stops": r"max(imum)? (stops|customers|visits)",
    "several trips for a vehicle": r"reloads?|trips",
    "several depots": r"depots|vehicles depot",
    "groups of stops": r"mutually exclusive",
    "an order between stops": r"precedences?|predecessors?|successors?|fixed edges",
    "drivers' breaks": r"breaks?|lunch",
    "visits on several days": r"frequency",
    "a mixed fleet": rf"skills?|fixed cost|{_FLEET} (type|id|class|cost)s?|allowed|^{_FLEET[:-2]}$",
}
# In a table these could be facts about a stop. In a VRPLIB file they are constraints.
_KEYWORDS = {
    "a limit on a route's length": r"^distance$",
    "a mixed fleet": r"capacity section|vehicles",
}


def constraint_in(name: str, *, is_keyword: bool = False) -> str | None:
    """What a heading, or a VRPLIB keyword, asks for that is not supported."""
    text = " ".join(split_words(name))
    patterns = [*_CONSTRAINTS.items(), *(_KEYWORDS.items() if is_keyword else ())]
    return next((what for what, words in patterns if re.search(rf"\b({words})\b", text)), None)
