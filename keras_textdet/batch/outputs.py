"""Where each output goes, so that none overwrites an input or another's output."""

import os
from collections.abc import Iterable
from pathlib import Path

from keras_textdet.batch.inputs import Input
from keras_textdet.errors import OutputError

KEPT_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".mp4")


class Outputs:
    def __init__(self, inputs: Iterable[Input]) -> None:
        self._inputs = {_identity(item.source) for item in inputs if item.kind != "live"}
        self._owners: dict[str, tuple[Path, str]] = {}

    def claim(self, folder: Path, item: Input, purpose: str, part: str = "") -> Path:
        """A path under `folder` named after the input, with `part` for one of several files."""
        name = item.output_name.name
        if part:
            name = f"{name}{part}.png"
        elif item.output_name.suffix.lower() not in KEPT_SUFFIXES:
            name += ".png" if item.kind == "picture" else ".mp4"
        path = folder / item.output_name.parent / name

        self.protect_inputs(path)
        owner = item.output_name, purpose
        if self._owners.setdefault(os.path.realpath(path), owner) != owner:
            raise OutputError(f"{path}: already holds another output; give each its own folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def protect_inputs(self, path: Path) -> None:
        if path.is_file() and _identity(path) in self._inputs:
            raise OutputError(f"{path}: is an input, and is not overwritten; give another folder")


def _identity(path: str | int | Path) -> tuple[int, int] | None:
    """Equal for every name of one file, links included."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
