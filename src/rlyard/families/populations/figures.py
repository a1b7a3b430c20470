"""A GIF of each world, and a still from it."""

import shutil

import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from rlyard.contract import Results
from rlyard.files.animation import save_gif

FILMS = {"life": "herbivores", "bees": "bees"}  # and the task that shows who acts in it
STILL = 40


def draw(results: Results) -> None:
    filmed = [runs[0] for runs in results.outputs.values() if (runs[0] / "example.gif").exists()]
    figure = Figure(figsize=(8.4, 4.4))
    for axes, (name, task) in zip(figure.subplots(1, 2), FILMS.items(), strict=True):
        film = results.path(f"{name}.gif")
        ours = [run for run in filmed if task in set(pd.read_csv(run / "scores.csv").task)]
        if ours:
            shutil.copyfile(ours[0] / "example.gif", film)
        else:  # DVC expects the file even if no agent of the study lives in that world
            save_gif(film, [Image.new("P", (1, 1), "white")], 1)
        with Image.open(film) as picture:
            picture.seek(min(STILL, getattr(picture, "n_frames", 1) - 1))
            axes.imshow(picture.convert("RGB"))
        axes.set_title(film.name if ours else "")
        axes.axis("off")
    results.add_figure(
        "worlds",
        figure,
        "Stills from the GIFs in results/populations. Left: evolved herbivores (blue) and predators"
        " (red) among plants and rocks. Right: bees between the hive (brown) and the honey"
        " (yellow); a loaded bee is orange.",
    )
