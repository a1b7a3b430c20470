"""One graph before and after an agent's attack."""

import json
from collections.abc import Iterator

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rlyard.contract import Results
from rlyard.families.graph.victims import load_victims

CLASS_MARKERS = "o^D"


def draw(results: Results) -> None:
    cases = load_victims(results.data["generated"])
    attacker, case, chosen = next(_examples(results), ("nobody", next(iter(cases)), []))
    clean = cases[case].take([0])
    attacked = clean.linked(np.array([chosen], int))
    nodes, labels, everyone = clean.nodes, clean.labels[0], clean.adjacency.shape[1]
    angles = 2 * np.pi * labels.argsort(kind="stable").argsort() / nodes  # a class is an arc
    inner = 2 * np.pi * np.arange(everyone - nodes) / (everyone - nodes)
    spots = np.concatenate([np.exp(1j * angles), 0.2 * np.exp(1j * inner)])
    places = np.stack([spots.real, spots.imag], 1)

    figure = Figure(figsize=(9.4, 4.2))
    titles = ("Clean", f"After {attacker}'s edges")
    for axes, victim, title in zip(figure.subplots(1, 2), (clean, attacked), titles, strict=True):
        edges = np.argwhere(np.triu(victim.adjacency[0], 1))
        is_new = edges[:, 1] >= nodes
        for name, drawn, colour, dashes in [
            ("Edge", edges[~is_new], "#cccccc", "-"),
            ("Injected edge", edges[is_new], "C3", "--"),
        ]:
            lines = list(places[drawn])
            axes.add_collection(
                LineCollection(lines, colors=colour, linestyles=dashes, label=name, zorder=1)
            )
        for label, marker in enumerate(CLASS_MARKERS):
            members = places[:nodes][labels == label]
            axes.scatter(
                *members.T, 70, f"C{label}", marker=marker, label=f"Class {label + 1}", zorder=2
            )
        axes.scatter(*places[nodes:].T, 70, "C3", marker="s", label="Injected node", zorder=2)
        wrong = clean.tested[0] & (victim.margins()[0] <= 0)
        axes.scatter(*places[:nodes][wrong].T, 110, "black", marker="x", label="Wrong", zorder=3)
        axes.set(title=f"{title}: {victim.accuracy()[0]:.0f}% right", aspect="equal")
        axes.axis("off")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    results.add_figure(
        "attack",
        figure,
        "The first test graph. Shapes are the true classes, and a"
        " cross marks a test node that the classifier gets wrong.",
    )
    accuracies = (f"{v.accuracy().mean():.0f}% on {name}" for name, v in cases.items())
    results.add_note(f"Before any attack, the classifiers' accuracy is {', '.join(accuracies)}.")


def _examples(results: Results) -> Iterator[tuple[str, str, list[int]]]:
    """Each agent's name, with a case and its edges in that case's first graph."""
    for agent, runs in results.outputs.items():
        file = runs[0] / "example.json"
        for variant, cases in json.loads(file.read_text()).items() if file.exists() else ():
            for case, edges in cases.items():
                yield f"{agent}/{variant}".rstrip("/"), case, edges
