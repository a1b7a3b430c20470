"""The search's settings with nothing learned inside its loop, as values[kind of instance][knob].

scripts/tune_routing.py finds them, and a test holds them to what it wrote in benchmarks/tuning.
"""

# Tuned alone, without and with time windows; and then tuned beside the hand rule, likewise.
_FOUND = {
    "removed": (7.07, 10.7, 8.96, 11.4),
    "string": (5.13, 8.87, 6.22, 9.93),
    "split": (0.274, 0.0895, 0.76, 0.174),
    "split_end": (0.00123, 0.00158, 0.0389, 0.0185),
    "blink": (0.0311, 0.0258, 0.00194, 0.0116),
    "hot": (1.52, 2.81, 1.37, 2.29),
    "cold": (0.0573, 0.0598, 0.0305, 0.082),
    "by_chance": (0.439, 4.38, 0.939, 0.92),
    "by_demand": (2.17, 3.19, 9.83, 51.5),
    "by_far": (8.72, 12.8, 49.5, 92.6),
    "by_near": (1.06, 0.608, 1.63, 1.58),
    "by_window": (22.6, 4.17, 0.652, 1.61),
    "neighbours": (15.7, 13.4, 19.7, 15.5),
    "look_far": (0.04, 0.046, 0.46, 0.315),
    "cross": (1.7, 0.536, 0.821, 0.952),
}


def _column(index: int) -> dict[str, float]:
    return {knob: values[index] for knob, values in _FOUND.items()}


CONSTANT_SETS: dict[str, dict[str, dict[str, float]]] = {
    "published": {"untimed": {}, "timed": {}},
    "tuned": {"untimed": _column(0), "timed": _column(1)},
    "rule": {
        "untimed": _column(2) | {"stay_first": 1.13},
        "timed": _column(3) | {"stay_first": 0.731},
    },
}
