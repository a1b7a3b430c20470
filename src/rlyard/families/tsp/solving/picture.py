"""The picture of a solved instance."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from rlyard.families.tsp.files.tsplib import NamedInstance
from rlyard.families.tsp.problem.drawing import draw_tour
from rlyard.families.tsp.problem.instance import Instance
from rlyard.families.tsp.solving import outputs
from rlyard.families.tsp.solving.solve import TspSolution
from rlyard.files.maps import estimated_positions, save_map
from rlyard.files.output import printable

MOST_LABELS = 60


def save_picture(path: Path, problem: NamedInstance, solution: TspSolution) -> None:
    instance, tour = problem.instance, outputs.rows_of(problem, solution)
    title = outputs.title(problem, solution)
    if not instance.has_coordinates:
        flat = estimated_positions(instance.data) if problem.display is None else problem.display
        instance = Instance(instance.name, "euclidean", flat)
        title += "\n(positions estimated from the distances)" if problem.display is None else ""
    elif instance.is_geographic and np.ptp(instance.on_unit_sphere(), axis=0).max() > 1.2:
        # A map around the cities' centre would put the far side of the world on its rim.
        instance = Instance(instance.name, "euclidean", instance.radians()[:, ::-1])
        title += "\n(by longitude and latitude)"
    points = instance.in_unit_square()

    side = 8 if len(tour) <= 5000 else 16
    figure = Figure(figsize=(side, side), dpi=120)
    axes = figure.subplots()
    draw_tour(axes, points, tour, solution.open)
    axes.plot(*points[tour[0]], "o", color="#d62728", markersize=7)
    axes.set_title(title, parse_math=False, pad=14)
    if len(tour) <= MOST_LABELS:
        for name, (x, y) in zip(problem.ids, points, strict=True):
            label = printable(str(name))
            axes.text(x + 0.008, y + 0.008, label[:30], fontsize=8, parse_math=False)
    save_map(figure, path)
