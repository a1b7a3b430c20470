"""Films the two worlds."""

from collections.abc import Mapping
from math import cos, sin
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from rlyard.families.populations import WorldSettings, bees
from rlyard.families.populations.life import physics
from rlyard.families.populations.life.controllers import Reflex, founders, of_genomes
from rlyard.families.populations.life.evolution import Evolution
from rlyard.families.populations.life.physics import Floats
from rlyard.families.populations.life.world import RIPE, SPECIES, Steering, World
from rlyard.files.animation import as_picture, paint, save_gif

FRAMES, TICKS_A_FRAME = 150, 2
PIXELS, _CELL = 400, 40
PAINTS = ("", "#707070", "#8fd095", "#1f4fb0", "#d63b30")
MEADOW_PAINTS = {"Meadow": (236, 240, 228), "Hive": (168, 124, 88), "Honey": (242, 200, 15)}
EMPTY_PAINT, LOADED_PAINT = "#282828", "#f0701d"


class Lineage:
    """A controller whose genes are a species and a number, so that a child acts as its parent."""

    genes = 2

    def __init__(self, policies: list[Steering]) -> None:
        self.policies = policies

    def act(self, genomes: Floats, senses: Floats) -> Floats:
        species, members = genomes.astype(np.int64).T
        return self.policies[species[0]](members, senses)


def film_life(path: Path, settings: WorldSettings, policies: Mapping[str, Steering]) -> None:
    """Creatures are born and die in it. A species with no policy has random genes."""
    counts = {name: getattr(settings, name) for name in SPECIES}
    genomes = founders(max(counts.values()), Reflex.genes, np.random.default_rng(1))
    lineage = Lineage([policies.get(name, of_genomes(Reflex(), genomes)) for name in SPECIES])
    first = {
        name: np.array([(species, member) for member in range(counts[name])], float)
        for species, name in enumerate(SPECIES)
    }
    life, pictures = Evolution(settings, lineage, first, 0, np.random.default_rng(0)), []
    for tick in range(FRAMES * TICKS_A_FRAME):
        life.tick()
        if tick % TICKS_A_FRAME == 0:
            pictures.append(draw_world(life.world))
    save_gif(path, pictures, 0.06)


def film_bees(path: Path, states: list[list[int]]) -> None:
    save_gif(path, [draw_meadow(now) for now in states[:FRAMES]], 0.1)


def draw_world(world: World) -> Image.Image:
    picture = Image.new("P", (PIXELS, PIXELS), "#f6f3ea")
    pen, zoom = ImageDraw.Draw(picture), PIXELS / world.side
    for kind, x, y, heading, energy, _ in sorted(world.bodies[world.bodies[:, 0] > 0].tolist()):
        x, y, colour, radius = (
            zoom * x,
            zoom * y,
            PAINTS[int(kind)],
            zoom * physics.RADII[int(kind)],
        )
        if kind == physics.PLANT:
            radius *= min(1, max(0, energy) / RIPE) ** 0.5
        box = (x - radius, y - radius, x + radius, y + radius)
        if kind == physics.ROCK:  # each kind has a shape of its own, so that it reads in grey
            pen.regular_polygon((x, y, radius), 6, fill=colour)
        else:
            pen.ellipse(box, "white" if kind == physics.PREDATOR else colour, colour, 2)
        for side in (-1, 1) if kind >= physics.HERBIVORE else ():
            angle, length = heading + side * physics.ANTENNA_ANGLE, zoom * physics.ANTENNA
            pen.line((x, y, x + length * cos(angle), y + length * sin(angle)), colour)
    return picture


def draw_meadow(states: list[int]) -> Image.Image:
    """A loaded bee is orange. Each has its own spot in a cell, as they often share one."""
    cells = np.zeros((bees.SIDE, bees.SIDE), int)
    cells[bees.HIVE[::-1]], cells[bees.HONEY[::-1]] = 1, 2
    picture = Image.fromarray(paint(cells, list(MEADOW_PAINTS.values()), side=_CELL))
    pen = ImageDraw.Draw(picture)
    for bee, (x, y, heading, load) in enumerate(np.transpose(np.unravel_index(states, bees.SHAPE))):
        centre = _CELL * (complex(x + 0.5, y + 0.5) + 0.27 * np.exp(2j * np.pi * bee / len(states)))
        corners = centre + complex(*bees.HEADINGS[heading]) * np.array([8, -5 + 5j, -5 - 5j])
        pen.polygon(
            [(c.real, c.imag) for c in corners], LOADED_PAINT if load else EMPTY_PAINT, "white"
        )
    return as_picture(np.asarray(picture))
