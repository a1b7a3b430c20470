"""Joins two of the demo's figures into docs/pictures/demo.png. Run it after `make demo`."""

from pathlib import Path

from PIL import Image

FIGURES = Path("demo/results/tsp/figures")
PICTURE = Path("docs/pictures/demo.png")

if __name__ == "__main__":
    left, right = (Image.open(FIGURES / f"{name}.png") for name in ("learning", "scores"))
    height = max(left.height, right.height)
    picture = Image.new("RGB", (left.width + right.width, height), "white")
    picture.paste(left, (0, (height - left.height) // 2))
    picture.paste(right, (left.width, (height - right.height) // 2))
    PICTURE.parent.mkdir(exist_ok=True)
    picture.save(PICTURE, optimize=True)
