"""Writes a name beside each point of a chart, where it hides the least."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

_SIZE, _DOT = 7.5, 4.0  # in points, as all lengths here
_REACHES = (7, 14, 24, 36, 50, 68, 90)
_TURNS = np.radians([0, 180, 35, -35, 145, -145, 90, -90, 65, -65, 115, -115])


class Label(NamedTuple):
    text: str
    place: tuple[float, float]  # in the data's units
    style: dict[str, Any]


def write_labels(axes: Axes, labels: Sequence[Label]) -> None:
    """The first get the nearest places. The figure must be laid out, and the limits final."""
    to_points = 72 / axes.figure.dpi
    frame = np.array(axes.bbox.extents) * to_points
    dots = axes.transData.transform([label.place for label in labels]) * to_points
    taken = np.hstack([dots - _DOT, dots + _DOT])
    # The charts' lines run along the axes, so a thin box stands for each piece of one.
    paths = [axes.transData.transform(line.get_path().vertices) * to_points for line in axes.lines]
    starts, ends = np.vstack([p[:-1] for p in paths]), np.vstack([p[1:] for p in paths])
    lines = np.hstack([np.minimum(starts, ends) - 1, np.maximum(starts, ends) + 1])
    for label, dot in zip(labels, dots, strict=True):
        font = FontProperties(size=_SIZE, weight=label.style.get("weight"))
        width = text_to_path.get_text_width_height_descent(label.text, font, False)[0]
        half = np.array([width / 2 + 1, _SIZE / 2 + 1])
        options = []
        for reach in _REACHES:
            for turn in _TURNS:
                way = np.array([math.cos(turn), math.sin(turn)])
                side = np.sign(way.round(3)) * [1, abs(way[0]) < 0.5]
                centre = dot + reach * way + half * side
                box = np.concatenate([centre - half, centre + half])
                outside = 4 * half.prod() - _overlap(box, frame[None])
                hidden = 10 * (_overlap(box, taken) + outside) + _overlap(box, lines) / 3
                options.append((round(hidden + reach, 3), box, side))
        _, box, side = min(options, key=lambda option: option[0])
        taken = np.vstack([taken, box])
        pointer = {
            "arrowstyle": "-",
            "color": "#909090",
            "linewidth": 0.5,
            "shrinkA": 0,
            "patchA": None,
        }
        axes.annotate(
            label.text,
            label.place,
            tuple((box[:2] + box[2:]) / 2 - dot),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=_SIZE,
            arrowprops=pointer | {"relpos": (1 - side) / 2},
            **label.style,
        ).set_in_layout(False)


def _overlap(box: Any, others: Any) -> float:
    """The area that a box shares with the others. Each is its left, bottom, right and top."""
    sides = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    return float(sides.clip(0).prod(axis=1).sum())
