"""Scenes saved as a data set."""

from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from keras_textdet.datasets import icdar
from keras_textdet.errors import OutputError
from keras_textdet.synthetic.scene import Scene


def write_scenes(scenes: Iterable[Scene], out: Path) -> None:
    """Writes `images/`, with word labels in `gt/` and line labels in `lines/`."""
    if out.exists() and any(out.iterdir()):
        raise OutputError(f"{out}: not empty; give a new folder, so that nothing is overwritten")
    for folder in ("images", "gt", "lines"):
        (out / folder).mkdir(parents=True)
    for number, scene in enumerate(scenes, 1):
        name = f"img_{number}"
        icdar.write(out / "gt" / f"gt_{name}.txt", scene.labels["word"])
        icdar.write(out / "lines" / f"lines_{name}.txt", scene.labels["line"])
        Image.fromarray(scene.pixels).save(out / "images" / f"{name}.jpg", quality=92)
