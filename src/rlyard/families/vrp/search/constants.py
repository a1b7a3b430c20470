"""The search's settings with nothing learned inside its loop, as values[kind of instance][knob].

scripts/tune_routing.py finds them, and a test holds them to what it wrote in benchmarks/tuning.
"""

_B = dict(string=8, split_end=0.05, hot=1.2, cold=0.045, stay_first=0.6, cross=0.3)
CONSTANT_SETS: dict[str, dict[str, dict[str, float]]] = {
    "published": {"untimed": {}, "timed": {}},
    "tuned": {"untimed": _B, "timed": _B},
    "rule": {"untimed": _B, "timed": _B},
}
