"""A GIF of each world, and a still from it."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from rlyard.contract import Results
from rlyard.families.populations import films
from rlyard.families.populations.life import physics
from rlyard.files.animation import save_gif
from rlyard.files.output import write_file

FILMS = {"life": ("herbivores", "predators"), "bees": ("bees",)}  # and their tasks
STILL = 40


def draw(results: Results) -> None:
    filmed = [runs[0] for runs in results.outputs.values() if (runs[0] / "example.gif").exists()]
    figure = Figure(figsize=(8.8, 4.8))
    for axes, (name, tasks) in zip(figure.subplots(1, 2), FILMS.items(), strict=True):
        film = results.path(f"{name}.gif")
        # An agent's film is of the first task that it was scored on.
        ours = [run for run in filmed if pd.read_csv(run / "scores.csv").task[:1].isin(tasks).any()]
        if ours:
            write_file(film, (ours[0] / "example.gif").read_bytes())
        else:  # DVC expects the file even if no agent of the study lives in that world
            save_gif(film, [Image.new("P", (1, 1), "white")], 1)
        with Image.open(film) as picture:
            picture.seek(min(STILL, getattr(picture, "n_frames", 1) - 1))
            axes.imshow(picture.convert("RGB"))
        axes.set_title(film.name if ours else "")
        axes.axis("off")
        if ours:
            axes.legend(handles=_key(name), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4)
    results.add_figure(
        "worlds",
        figure,
        "Stills from the GIFs in results/populations. Left: the evolved creatures. Right: bees"
        " between the hive and the honey.",
    )


def _key(film: str) -> list[Line2D]:
    if film == "life":
        return [
            _mark("Rock", "h", films.PAINTS[physics.ROCK]),
            _mark("Plant", "o", films.PAINTS[physics.PLANT]),
            _mark("Herbivore", "o", films.PAINTS[physics.HERBIVORE]),
            _mark("Predator", "o", films.PAINTS[physics.PREDATOR], mfc="white"),
        ]
    return [
        *(
            _mark(name, "s", [c / 255 for c in films.MEADOW_PAINTS[name]])
            for name in ("Hive", "Honey")
        ),
        _mark("Bee", "^", films.EMPTY_PAINT),
        _mark("Loaded bee", "^", films.LOADED_PAINT),
    ]


def _mark(label: str, marker: str, colour: Any, **style: Any) -> Line2D:
    return Line2D([], [], linestyle="", marker=marker, color=colour, label=label, **style)
