"""What steers a creature. A user's own is named as `module:Class`."""

import importlib
import sys
from pathlib import Path
from typing import Protocol

import numpy as np

from rlyard.contract import InputError
from rlyard.families.populations.life.physics import SENSES, Floats
from rlyard.families.populations.life.world import Steering

REFLEX = f"{__name__}:Reflex"


class Controller(Protocol):
    genes: int

    def act(self, genomes: Floats, senses: Floats) -> Floats:
        """From [creatures, genes] and [creatures, 10] to a turn and a speed for each."""


class Reflex:
    """Linear in the senses, with a bias."""

    genes = 2 * (SENSES + 1)

    def act(self, genomes: Floats, senses: Floats) -> Floats:
        weights = genomes.reshape(len(genomes), 2, SENSES + 1)
        return (np.einsum("cas,cs->ca", weights[..., 1:], senses) + weights[..., 0]) * (0.3, 2)


def load_controller(name: str) -> Controller:
    """The module may be a file in the study."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        controller = getattr(importlib.import_module(module), attribute)()
        shape = np.shape(controller.act(np.zeros((3, controller.genes)), np.zeros((3, SENSES))))
    except Exception as error:  # the user's code may raise anything
        raise InputError(f"controller {name}: {error!r}") from error
    if shape != (3, 2):
        raise InputError(
            f"controller {name}: act gives the shape {shape} for 3 creatures, not (3, 2)"
        )
    return controller


def founders(count: int, genes: int, rng: np.random.Generator) -> Floats:
    return rng.standard_normal((count, genes)) * (rng.random((count, genes)) < 0.5)


def of_genomes(controller: Controller, genomes: Floats) -> Steering:
    """The creatures take the genomes in turn."""
    return lambda rows, senses: controller.act(genomes[rows % len(genomes)], senses)
