"""The agents' paths through the rooms."""

import json

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rlyard.contract import Results
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.rooms import WALL, WIDTH, Rooms

MARKS = {"Start": ("C0", "o"), "Key": ("C1", "D"), "Goal": ("C2", "*")}


def draw(results: Results) -> None:
    episodes = load(results.data["generated"])
    paths = [
        (f"{agent}/{variant}".rstrip("/"), int(task.removeprefix("keys_")), trail)
        for agent, folders in results.outputs.items()
        if (folders[0] / "paths.json").exists()
        for variant, trails in json.loads((folders[0] / "paths.json").read_text()).items()
        for task, trail in trails.items()
    ]
    figure = Figure(figsize=(max(4, 2.1 * len(paths)), 5.4))
    panels = figure.subplots(1, max(1, len(paths)), squeeze=False)[0]
    for axes, (agent, room, trail) in zip(panels, paths, strict=False):
        rooms = Rooms(episodes[room].keys)
        shades = np.where(rooms.locks == WALL, 2, rooms.locks > 0).reshape(-1, WIDTH)
        axes.imshow(shades, cmap="Greys", vmax=3)
        axes.plot(*np.divmod(trail, WIDTH)[::-1], color="C0", linewidth=1.5, alpha=0.8)
        for name, cells in zip(MARKS, (rooms.start, rooms.keys[0], rooms.goal), strict=True):
            axes.plot(*np.divmod(cells, WIDTH)[::-1], "".join(MARKS[name]), markersize=7)
        steps = f"{len(trail) - 1} steps; best {episodes[room].shortest[0]}"
        axes.set(title=f"{agent}\n{steps}", anchor="N")
        axes.axis("off")
    greys = colormaps["Greys"]
    key = [
        Line2D([], [], color="C0", label="Path"),
        *(Line2D([], [], color=c, marker=m, ls="", label=name) for name, (c, m) in MARKS.items()),
        Patch(color=greys(1 / 3), label="Door"),
        Patch(color=greys(2 / 3), label="Wall"),
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=3)
    results.add_figure(
        "paths",
        figure,
        "The first test episode of the first seed. Each key opens the next door.",
    )
