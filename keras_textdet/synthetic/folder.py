"""Scenes saved as a data set."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
from PIL import Image

from keras_textdet.datasets import icdar
from keras_textdet.datasets.labels import Region
from keras_textdet.errors import OutputError
from keras_textdet.geometry.polygons import enclosing_quad
from keras_textdet.synthetic.scene import Scene

LEAST_FILL = 0.5  # of its rectangle, which is all that the files can hold of a curve


def write_scenes(scenes: Iterable[Scene], out: Path) -> None:
    """Writes `images/`, with word labels in `gt/` and line labels in `lines/`."""
    if out.exists() and any(out.iterdir()):
        raise OutputError(f"{out}: not empty; give a new folder, so that nothing is overwritten")
    for folder in ("images", "gt", "lines"):
        (out / folder).mkdir(parents=True)
    for number, scene in enumerate(scenes, 1):
        name = f"img_{number}"
        icdar.write(out / "gt" / f"gt_{name}.txt", _as_quads(scene.labels["word"]))
        icdar.write(out / "lines" / f"lines_{name}.txt", _as_quads(scene.labels["line"]))
        Image.fromarray(scene.pixels).save(out / "images" / f"{name}.jpg", quality=92)


def _as_quads(regions: list[Region]) -> Iterator[Region]:
    for region in regions:
        quad = enclosing_quad(region.polygon)
        loose = cv2.contourArea(region.polygon) < LEAST_FILL * cv2.contourArea(quad)
        yield replace(region, polygon=quad, ignored=region.ignored or loose)
