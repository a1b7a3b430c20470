"""The agents' paths through the rooms."""

import json

import numpy as np
from matplotlib.figure import Figure

from rlyard.contract import Results
from rlyard.families.transfer.generate import load
from rlyard.families.transfer.rooms import WALL, WIDTH, Rooms


def draw(results: Results) -> None:
    episodes = load(results.data["generated"])
    paths = [
        (agent, int(room), trail)
        for agent, folders in results.outputs.items()
        if (folders[0] / "paths.json").exists()
        for room, trail in json.loads((folders[0] / "paths.json").read_text()).items()
    ]
    figure = Figure(figsize=(max(4, 2.1 * len(paths)), 5.4))
    panels = figure.subplots(1, max(1, len(paths)), squeeze=False)[0]
    for axes, (agent, room, trail) in zip(panels, paths, strict=False):
        rooms = Rooms(episodes[room].keys)
        shades = np.where(rooms.locks == WALL, 2, rooms.locks > 0).reshape(-1, WIDTH)
        axes.imshow(shades, cmap="Greys", vmax=3)
        axes.plot(*np.divmod(trail, WIDTH)[::-1], color="C0", linewidth=1.5, alpha=0.8)
        for cells, style in ((rooms.keys[0], "C1D"), (rooms.start, "C0o"), (rooms.goal, "C2*")):
            axes.plot(*np.divmod(cells, WIDTH)[::-1], style, markersize=7)
        steps = f"{len(trail) - 1} steps; best {episodes[room].shortest[0]}"
        axes.set(title=f"{agent}\n{steps}", anchor="N")
        axes.axis("off")
    results.add_figure(
        "paths",
        figure,
        "The first test episode of the first seed: from the dot, past the keys (diamonds) and"
        " through the doors (light grey), to the star.",
    )
