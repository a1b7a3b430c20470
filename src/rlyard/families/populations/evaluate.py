"""Scores evolved genomes beside their founders, or the bees' tables, and films an example."""

from typing import Any

import numpy as np

from rlyard.contract import Scoring, Weights
from rlyard.families.populations.bees import draw_meadow
from rlyard.families.populations.generate import UNFILMED, load
from rlyard.families.populations.life.controllers import load_controller
from rlyard.families.populations.life.drawing import draw_world
from rlyard.families.populations.life.evolution import Evolution
from rlyard.families.populations.life.trials import of_genomes
from rlyard.families.populations.life.world import SPECIES
from rlyard.families.populations.scoring import score_bees, score_species
from rlyard.files.animation import save_gif

FRAMES, TICKS_A_FRAME = 150, 2


def evaluate(settings: Any, weights: Weights, job: Scoring) -> None:
    is_filmed = not (job.data["generated"] / UNFILMED).exists()
    if "values" in weights:
        flights = score_bees(job, weights["values"][None])
        score_bees(job, 0 * weights["values"][None], untrained=True)
        if is_filmed:
            save_gif(job.out / "example.gif", [draw_meadow(s) for s in flights[:FRAMES]], 0.1)
        return

    controller, data = load_controller(settings.controller), load(job.data["generated"])
    for name in SPECIES:
        score_species(job, name, of_genomes(controller, weights[name]))
        score_species(job, name, of_genomes(controller, weights[f"first_{name}"]), untrained=True)
    if not is_filmed:
        return
    life, pictures = Evolution(data.world, controller, weights, 0, np.random.default_rng(0)), []
    for tick in range(FRAMES * TICKS_A_FRAME):
        life.tick()
        if tick % TICKS_A_FRAME == 0:
            pictures.append(draw_world(life.world))
    save_gif(job.out / "example.gif", pictures, 0.06)
