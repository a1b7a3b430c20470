"""A picture of the world."""

from math import cos, sin

from PIL import Image, ImageDraw

from rlyard.families.populations.life import physics
from rlyard.families.populations.life.world import RIPE, World

PIXELS = 400
PAINTS = ("", "#707070", "#8fd095", "#1f4fb0", "#d63b30")


def draw_world(world: World) -> Image.Image:
    picture = Image.new("P", (PIXELS, PIXELS), "#f6f3ea")
    pen, zoom = ImageDraw.Draw(picture), PIXELS / world.side
    for kind, x, y, heading, energy, _ in sorted(world.bodies[world.bodies[:, 0] > 0].tolist()):
        x, y, paint, radius = zoom * x, zoom * y, PAINTS[int(kind)], zoom * physics.RADII[int(kind)]
        if kind == physics.PLANT:
            radius *= min(1, max(0, energy) / RIPE) ** 0.5
        box = (x - radius, y - radius, x + radius, y + radius)
        if kind == physics.ROCK:  # each kind has a shape of its own, so that it reads in grey
            pen.regular_polygon((x, y, radius), 6, fill=paint)
        else:
            pen.ellipse(box, "white" if kind == physics.PREDATOR else paint, paint, 2)
        for side in (-1, 1) if kind >= physics.HERBIVORE else ():
            angle, length = heading + side * physics.ANTENNA_ANGLE, zoom * physics.ANTENNA
            pen.line((x, y, x + length * cos(angle), y + length * sin(angle)), paint)
    return picture
