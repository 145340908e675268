"""Labelled photos, whichever format they were read from."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon
from keras_textdet.contract import Unit
from keras_textdet.geometry.polygons import transform
from keras_textdet.media.pictures import read_shrunk

VALIDATION_INTERVAL = 10
FEWEST_PHRASES, LEAST_PHRASE_SHARE = 10, 0.2  # in a set of lines; sets of words have a stray few


@dataclass(frozen=True, eq=False)
class Region:
    """One word or line. An `ignored` one is don't-care: neither text nor background.

    `script` is MLT's, such as "Latin". `origin` is the file and line that it was read from.
    A `directed` polygon starts where its text does, and runs along the top of the text first.
    """

    polygon: Polygon
    text: str = ""
    ignored: bool = False
    script: str = ""
    origin: str = ""
    directed: bool = False

    @property
    def height(self) -> float:
        """The shorter side of its tightest rectangle."""
        return min(cv2.minAreaRect(np.asarray(self.polygon, np.float32))[1])

    def moved(self, matrix: Array) -> "Region":
        polygon = transform(self.polygon, matrix)
        return Region(polygon, self.text, self.ignored, self.script, self.origin, self.directed)


def as_ignored(regions: Iterable[Region]) -> list[Region]:
    return [replace(region, ignored=True) for region in regions]


def ignored_mask(regions: Iterable[Region]) -> Array:
    return np.array([region.ignored for region in regions], bool)


@dataclass(frozen=True, eq=False)
class Photo:
    """`turned` says that the labels follow an EXIF orientation, and not the pixels as stored."""

    path: Path
    regions: tuple[Region, ...]
    turned: bool = False

    def pixels(self) -> Pixels:
        """The picture in the frame of its labels."""
        return read_shrunk(self.path, None, self.turned)[0]

    def shrunk(self, max_side: int) -> tuple[Pixels, list[Region]]:
        """The picture and its labels, at most `max_side` long. Far faster for a large JPEG."""
        pixels, scale = read_shrunk(self.path, max_side, self.turned)
        if scale == (1, 1):
            return pixels, list(self.regions)
        return pixels, [region.moved(np.diag([*scale, 1])) for region in self.regions]


def transcribed_unit(photos: Iterable[Photo]) -> Unit:
    """Lines, if many transcripts have several words. Each counts once: it may be a class's name."""
    texts = {region.text for photo in photos for region in photo.regions if not region.ignored}
    phrases = sum(len(text.split()) > 1 for text in texts)
    return "line" if phrases >= max(FEWEST_PHRASES, LEAST_PHRASE_SHARE * len(texts)) else "word"


@dataclass(frozen=True)
class Dataset:
    """Photos in numeric order of their names, all labelled by word or all by line.

    `remarks` say what was left out or put right in reading it, a line for each.
    """

    name: str
    photos: tuple[Photo, ...]
    unit: Unit = "word"
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.photos)

    def __iter__(self) -> Iterator[Photo]:
        return iter(self.photos)

    @property
    def folder(self) -> Path:
        """The nearest folder that holds every photo or, on Windows, those on the first's drive."""
        folders = [Path(os.path.abspath(f)) for f in dict.fromkeys(p.path.parent for p in self)]
        return Path(os.path.commonpath([f for f in folders if f.drive == folders[0].drive]))

    @property
    def has_polygons(self) -> bool:
        """Whether any label has more corners than a quad."""
        return any(len(r.polygon) > 4 and not r.ignored for photo in self for r in photo.regions)

    def split(self) -> tuple["Dataset", "Dataset"]:
        """Training and validation photos. Every tenth, from the first, is for validation."""
        training = tuple(p for i, p in enumerate(self.photos) if i % VALIDATION_INTERVAL)
        validation = self.photos[::VALIDATION_INTERVAL]
        return replace(self, photos=training), replace(self, photos=validation)
