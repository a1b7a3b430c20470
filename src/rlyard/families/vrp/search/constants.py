"""The search's settings with nothing learned inside its loop, as values[kind of instance][knob].

scripts/tune_routing.py finds them, and a test holds them to what it wrote in benchmarks/tuning.
"""

# Tuned alone, without and with time windows; and then tuned beside the hand rule, likewise.
_FOUND = {
    "removed": (9.71, 13.5, 10.0, 13.0),
    "string": (8.17, 12.3, 6.65, 12.6),
    "split": (0.577, 0.257, 0.664, 0.445),
    "split_end": (0.00433, 0.00495, 0.015, 0.079),
    "blink": (0.00303, 0.00191, 0.0122, 0.0064),
    "hot": (1.72, 3.86, 2.33, 3.69),
    "cold": (0.0615, 0.0689, 0.0197, 0.02),
    "by_chance": (1.22, 4.49, 1.38, 4.41),
    "by_demand": (0.51, 1.35, 1.83, 5.73),
    "by_far": (2.6, 7.38, 8.08, 16.9),
    "by_near": (0.567, 0.539, 0.143, 0.0586),
    "by_window": (4.85, 1.39, 2.97, 3.76),
    "neighbours": (6.25, 9.01, 17.9, 11.2),
    "look_far": (0.0527, 0.0775, 0.115, 0.0365),
    "cross": (0.904, 0.763, 0.974, 0.427),
}


def _column(index: int) -> dict[str, float]:
    return {knob: values[index] for knob, values in _FOUND.items()}


CONSTANT_SETS: dict[str, dict[str, dict[str, float]]] = {
    "published": {"untimed": {}, "timed": {}},
    "tuned": {"untimed": _column(0), "timed": _column(1)},
    "rule": {
        "untimed": _column(2) | {"stay_first": 0.824},
        "timed": _column(3) | {"stay_first": 0.5},
    },
}
