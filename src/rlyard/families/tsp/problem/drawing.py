"""Draws a tour."""

import numpy as np
from matplotlib.axes import Axes

from rlyard.families.tsp.problem.instance import Floats, Tour


def draw_tour(axes: Axes, points: Floats, tour: Tour, is_open: bool = False) -> None:
    # Strokes thin out as the cities crowd, measured against the size of the picture.
    room = axes.bbox.width / axes.figure.dpi / np.sqrt(max(len(tour), 50))
    x, y = points[tour if is_open else np.append(tour, tour[0])].T
    axes.plot(x, y, color="#1f77b4", linewidth=np.clip(8 * room, 0.15, 1.4))
    axes.plot(x, y, "o", color="#202020", markersize=min(14 * room, 4), markeredgewidth=0)
    axes.set_aspect("equal")
    axes.set_axis_off()
