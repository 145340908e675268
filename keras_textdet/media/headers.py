"""A picture's size and EXIF orientation, read without decoding it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.media import decoding

_METADATA_BYTES = 70_000  # EXIF data is at most 64 KiB


@dataclass(frozen=True)
class Header:
    """A picture has two frames: as it is stored, and as a viewer turns it by `orientation`."""

    stored_size: tuple[int, int]
    orientation: int = 1

    def size(self, turned: bool) -> tuple[int, int]:
        width, height = self.stored_size
        return (height, width) if turned and self.orientation > 4 else (width, height)

    def turning(self) -> Array:
        """The 3x3 matrix from stored coordinates to turned ones."""
        matrix = np.eye(3)[[1, 0, 2]] if self.orientation > 4 else np.eye(3)
        for axis in ((), (0,), (0, 1), (1,))[(self.orientation - 1) % 4]:
            matrix[axis] *= -1
            matrix[axis, 2] = self.size(turned=True)[axis]
        return matrix


def read_header(path: Path) -> Header:
    with decoding.opened(path, str(path)) as image:
        # Pillow always turns a TIFF, and decodes a whole PNG to look for its EXIF data.
        plain = image.format == "TIFF" or (
            image.format == "PNG" and not _mentions_orientation(path)
        )
        return Header(image.size, 1 if plain else decoding.orientation(image))


def _mentions_orientation(path: Path) -> bool:
    """A PNG's metadata may come before its pixels or after them."""
    with path.open("rb") as file:
        start = file.read(_METADATA_BYTES)
        file.seek(max(len(start), path.stat().st_size - _METADATA_BYTES))
        ends = start + file.read()
    return any(mark in ends for mark in (b"eXIf", b"Raw profile type exif", b"tiff:Orientation"))
