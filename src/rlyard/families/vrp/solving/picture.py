"""The picture of a plan."""

from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from rlyard.families.vrp.problem.drawing import draw_routes, flat_map
from rlyard.families.vrp.solving.outputs import title
from rlyard.families.vrp.solving.solve import Plan
from rlyard.files.maps import estimated_positions, save_map
from rlyard.files.output import printable

MOST_LABELS = 60


def save_picture(path: Path, plan: Plan) -> None:
    instance, heading = plan.problem.instance, title(plan)
    if instance.coordinates is None:
        assert instance.distances is not None
        instance = replace(instance, coordinates=estimated_positions(instance.distances))
        heading += "\n(positions estimated from the distances)"
    side = 8 if len(instance) <= 5000 else 16
    figure = Figure(figsize=(side, side), dpi=120)
    axes = figure.subplots()
    draw_routes(axes, instance, plan.routes)
    axes.set_title(heading, parse_math=False, pad=14)
    if len(instance) <= MOST_LABELS:
        for name, point in zip(plan.problem.ids, flat_map(instance), strict=True):
            label = printable(str(name))[:30]
            axes.annotate(
                label, point, (4, 4), textcoords="offset points", fontsize=8, parse_math=False
            )
    save_map(figure, path)
