"""Draws routes."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from rlyard.families.vrp.problem.instance import Floats, Instance, Routes

_INK = "#202020"


def flat_map(instance: Instance) -> Floats:
    """Each place's x and y in a picture. On the globe, east is right and north is up."""
    assert instance.coordinates is not None
    if instance.metric == "plane":
        return instance.coordinates
    latitude, longitude = instance.coordinates.T
    east = (longitude - longitude[0] + 180) % 360 - 180  # so that no date line cuts the map
    return np.stack([east * np.cos(np.radians(latitude.mean())), latitude], axis=1)


def draw_routes(axes: Axes, instance: Instance, routes: Routes) -> None:
    """A colour for each route. The instance needs coordinates. A cross is a missed customer."""
    points = flat_map(instance)
    # Strokes thin out as the customers crowd, measured against the size of the picture.
    room = axes.bbox.width / axes.figure.dpi / np.sqrt(max(len(instance), 50))
    width, dot = np.clip(6 * room, 0.2, 1.4), min(12 * room, 4)
    faint = min(1.0, max(0.1, 4 / max(len(routes), 1)))  # the depot's legs would hide the rest
    for index, route in enumerate(routes):
        colour = colormaps["tab10"](index % 10)
        path = points[route].T
        axes.plot(*path, "o-", color=colour, linewidth=width, markersize=dot, markeredgewidth=0)
        ends = [[0, route[0]], *([] if instance.end is None else [[route[-1], instance.end]])]
        for leg in ends:
            axes.plot(*points[leg].T, "--", color=colour, linewidth=0.7 * width, alpha=faint)
    missed = sorted(set(instance.customers).difference(*routes))
    axes.plot(*points[missed].T, "x", color=_INK)
    axes.plot(*points[0], "s", color=_INK, markersize=7)
    if instance.end:
        axes.plot(*points[instance.end], "D", color=_INK, markersize=6)
    axes.set_aspect("equal")
    axes.set_axis_off()
