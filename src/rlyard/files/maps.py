"""What the pictures of users' places share."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.linalg import eigh

from rlyard.files.output import save_figure


def save_map(figure: Figure, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows a box instead
        save_figure(figure, path, bbox_inches="tight")


def estimated_positions(distances: NDArray[np.float64]) -> NDArray[np.float64]:
    """Classical multidimensional scaling (Torgerson, 1952), of each pair's shorter way."""
    size = len(distances)
    if size == 1:
        return np.zeros((1, 2))
    distances = np.minimum(distances, distances.T)
    longest = np.abs(distances[np.isfinite(distances)]).max()
    squares = np.square(np.minimum(distances, longest) / (longest or 1.0))
    products = squares.mean(axis=0) + squares.mean(axis=1, keepdims=True) - squares - squares.mean()
    values, vectors = eigh(products, subset_by_index=(size - 2, size - 1))
    return (vectors * np.sqrt(np.abs(values)))[:, ::-1]
