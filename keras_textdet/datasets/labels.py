"""Labelled photos, whichever format they were read from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon
from keras_textdet.geometry.polygons import transform
from keras_textdet.media.pictures import read_stored_pixels

Unit = Literal["word", "line"]
VALIDATION_INTERVAL = 10


@dataclass(frozen=True, eq=False)
class Region:
    """One word or line. An `ignored` one is don't-care: neither text nor background."""

    polygon: Polygon
    text: str = ""
    ignored: bool = False

    def moved(self, matrix: Array) -> "Region":
        return Region(transform(self.polygon, matrix), self.text, self.ignored)


def as_ignored(regions: Iterable[Region]) -> list[Region]:
    return [replace(region, ignored=True) for region in regions]


def ignored_mask(regions: Iterable[Region]) -> Array:
    return np.array([region.ignored for region in regions], bool)


@dataclass(frozen=True, eq=False)
class Photo:
    path: Path
    regions: tuple[Region, ...]

    def pixels(self) -> Pixels:
        """The picture as stored: benchmark labels take no notice of EXIF orientation."""
        return read_stored_pixels(self.path)


@dataclass(frozen=True)
class Dataset:
    """Photos in numeric order of their names, all labelled by word or all by line."""

    name: str
    photos: tuple[Photo, ...]
    unit: Unit = "word"

    def __len__(self) -> int:
        return len(self.photos)

    def __iter__(self) -> Iterator[Photo]:
        return iter(self.photos)

    def split(self) -> tuple["Dataset", "Dataset"]:
        """Training and validation photos. Every tenth, from the first, is for validation."""
        training = tuple(p for i, p in enumerate(self.photos) if i % VALIDATION_INTERVAL)
        validation = self.photos[::VALIDATION_INTERVAL]
        return replace(self, photos=training), replace(self, photos=validation)
