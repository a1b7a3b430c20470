"""Makes GIFs from arrays of pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from rlyard.files.output import drafting

SMALLEST_SIDE = 200  # pixels; a smaller frame is enlarged


def paint(
    cells: NDArray[Any], colours: Sequence[tuple[int, int, int]], side: int = 24
) -> NDArray[np.uint8]:
    """A grid of indices into `colours`, as squares with white lines between them."""
    pixels = np.array(colours, np.uint8)[cells].repeat(side, 0).repeat(side, 1)
    pixels[::side] = pixels[:, ::side] = 255
    return pixels


def as_picture(frame: NDArray[Any]) -> Image.Image:
    """From RGB bytes, or from shares of 1. A palette keeps a long recording small."""
    pixels = (frame * 255 if frame.dtype.kind == "f" else frame).astype(np.uint8)
    zoom = max(1, SMALLEST_SIDE // max(pixels.shape[:2]))
    picture = Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1))
    return picture.quantize(method=Image.Quantize.FASTOCTREE)


def save_gif(path: Path, pictures: Sequence[Image.Image], seconds_each: float) -> None:
    milliseconds = max(20, round(1000 * seconds_each))  # browsers slow down anything faster
    with drafting(path) as draft:
        pictures[0].save(
            draft, "GIF", save_all=True, append_images=pictures[1:], duration=milliseconds, loop=0
        )
