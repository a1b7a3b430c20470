"""Says what each column of a table of stops is for, by its heading."""

from collections.abc import Collection

from rlyard.families.vrp.files.unsupported import constraint_in
from rlyard.files.tables.columns import words
from rlyard.files.tables.sheet import Row, Sheet

MINUTES_IN = {
    **dict.fromkeys(("s", "sec", "secs", "seconds"), 1 / 60),
    **dict.fromkeys(("m", "min", "mins", "minutes"), 1.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 60.0),
}
_ABOUT_TIME = {
    *("time", "times", "tw", "timewindow", "window", "windows", "date", "at", "in", "of", "by"),
    *("delivery", "deliver", "arrival", "arrive", "visit", "service", "available", "hh", "mm"),
    *MINUTES_IN,
}
_OPENS = {"open", "opens", "opening", "ready", "earliest", "early", "from", "start", "begin"}
_CLOSES = {"close", "closes", "closing", "due", "latest", "late", "until", "till", "to", "end"}
_OPENS |= {"after", "von", "readytime", "opentime", "starttime", "twstart"}
_CLOSES |= {"before", "bis", "duedate", "duetime", "closetime", "endtime", "twend", "deadline"}
_NEGATION = {"no", "not", "than"}
_NEGATED = {"before": "open", "earlier": "open", "after": "close", "later": "close"}
_WINDOWS = {"window", "windows", "tw", "timewindow", "slot", "öffnungszeiten"}
_SERVICES = {"service", "servicetime", "duration", "dwell", "unload", "unloading", "handling"}
_DEMANDS = {"demand", "demands", "demanda", "demande", "bedarf", "nachfrage"}
_LOADS = {
    *("load", "quantity", "qty", "weight", "kg", "volume", "units", "items", "menge", "gewicht"),
    *("pallets", "parcels", "packages", "boxes", "crates", "litres", "liters", "tonnes"),
}
_VEHICLES = {"vehicle", "vehicles", "truck", "van", "lorry"}
_OF_A_SITE = {
    *("storage", "tank", "bin", "shelf", "seating", "parking", "dock", "production"),
    *("site", "store", "shop", "customer", "warehouse", "depot"),
}
ROLES = (
    *(
        "name",
        "x",
        "y",
        "lat",
        "lon",
        "coordinates",
        "demand",
        "open",
        "close",
        "window",
        "service",
    ),
    *("depot", "capacity", "vehicles"),
)


def role_of(heading: str) -> str | None:
    """`load` is a heading that could be the demand, where none says so outright."""
    if constraint_in(heading):
        return None
    found = words(heading)
    rest = found - _ABOUT_TIME
    if rest & {"no", "not"} and (side := _NEGATED.get(" ".join(sorted(rest - _NEGATION)))):
        return side
    if rest in ({"open", "until"}, {"open", "till"}, {"open", "to"}, {"closed", "from"}):
        return "close"
    if not rest and "by" in found and found & {"deliver", "delivery", "arrive", "visit"}:
        return "close"
    if rest and rest - {"opening", "open"} <= _CLOSES and rest & _CLOSES:
        return "window" if rest & _OPENS else "close"
    if rest and rest <= _OPENS:
        return "open"
    if found & _WINDOWS and rest <= _WINDOWS | {"min", "max"}:
        return "close" if "max" in found else "open" if found == {"tw", "min"} else "window"
    if found in ({"hours"}, {"business", "hours"}, {"delivery", "hours"}):
        return "window"
    if rest <= _SERVICES | {"stop"} and (found & _SERVICES or {"stop", "time"} <= found):
        return "service"
    if "capacity" in found or {"max", "load"} <= found:
        of_a_site = _OF_A_SITE - {"tank", "depot"} if found & _VEHICLES else _OF_A_SITE
        return None if found & of_a_site else "capacity"
    if "vehicles" in found and found <= {"vehicles", "number", "num", "n", "of", "max"}:
        return "vehicles"
    if "depot" in found and found <= {"depot", "is", "id", "name"}:
        return "depot"
    if found & _DEMANDS:
        return "demand"
    return "load" if found & _LOADS or found in ({"delivery"}, {"deliveries"}) else None


def find_roles(
    sheet: Sheet, header: Row, chosen: dict[str, int], taken: Collection[int]
) -> dict[str, int]:
    """The column of each role. `chosen` are the user's own choices, which stand."""
    offers: dict[str, list[int]] = {}
    for column, heading in enumerate(header.cells):
        if column not in (*taken, *chosen.values()) and (role := role_of(heading)):
            offers.setdefault(role, []).append(column)
    if loads := offers.pop("load", None):
        offers.setdefault("demand", loads)
    if {"open", "close"} & chosen.keys():
        offers.pop("window", None)
    if "window" in chosen:
        offers = {role: found for role, found in offers.items() if role not in ("open", "close")}
    for role, columns in offers.items():
        if len(columns) > 1 and role not in chosen:
            names = " and ".join(repr(header.cells[column]) for column in columns)
            several = {"demand": "kinds of load", "open": "time windows", "window": "time windows"}
            limit = f"several {several[role]} are not supported, so " if role in several else ""
            raise sheet.error(
                header, f"{names} could each be {role}; {limit}choose with --columns {role}=NAME"
            )
    return {role: columns[0] for role, columns in offers.items()} | chosen
