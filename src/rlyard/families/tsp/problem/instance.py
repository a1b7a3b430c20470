"""An instance of the symmetric travelling salesman problem."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Tour: TypeAlias = NDArray[np.integer[Any]]  # each city's index once; the closing edge is implied

# The upper-case rules are TSPLIB's, and give whole numbers.
Rule: TypeAlias = Literal[
    "euclidean", "great_circle", "EUC_2D", "CEIL_2D", "FLOOR_2D", "ATT", "GEO", "EXPLICIT"
]


@dataclass(frozen=True, eq=False)
class Instance:
    """`data` is the distance matrix if the rule is EXPLICIT, and otherwise one row a city:
    x and y, or latitude and longitude."""

    name: str
    rule: Rule
    data: Floats

    def __len__(self) -> int:
        return len(self.data)

    @property
    def has_coordinates(self) -> bool:
        return self.rule != "EXPLICIT"

    @property
    def is_geographic(self) -> bool:
        return self.rule in ("GEO", "great_circle")

    def radians(self) -> Floats:
        """Latitudes and longitudes."""
        if self.rule == "great_circle":
            return np.radians(self.data)
        # TSPLIB writes degrees.minutes. Only truncation and this short pi give its check values.
        degrees = np.trunc(self.data)
        return 3.141592 * (degrees + 5 * (self.data - degrees) / 3) / 180

    def on_unit_sphere(self) -> Floats:
        latitude, longitude = self.radians().T
        ring = np.cos(latitude)
        return np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], 1)

    def in_unit_square(self) -> Floats:
        """A flat picture of the cities, with one scale for both axes. Never used for lengths."""
        points = _project(self.on_unit_sphere()) if self.is_geographic else self.data
        points = points - points.min(axis=0)
        return points / (points.max() or 1.0)


def _project(vectors: Floats) -> Floats:
    """An azimuthal equidistant map around the cities' centre, so no date line cuts it."""
    x, y, z = vectors.mean(axis=0)
    latitude, longitude = np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    up = np.array([*(np.cos(latitude) * np.array([east[1], -east[0]])), np.sin(latitude)])
    flat = vectors @ np.stack([east, np.cross(up, east)], axis=1)
    sine = np.linalg.norm(flat, axis=1, keepdims=True)
    return flat * np.arctan2(sine, vectors @ up[:, None]) / np.maximum(sine, 1e-300)
