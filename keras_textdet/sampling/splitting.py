"""Word labels made from line labels, so that a word model can learn from more photos."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import shapely

from keras_textdet.arrays import Polygon, Quads
from keras_textdet.datasets.labels import Dataset, Photo, Region
from keras_textdet.detector import Detector
from keras_textdet.geometry.polygons import (
    overlaps,
    rectangle,
    side_vectors,
    tightest_rectangle,
    to_shapes,
)

LEAST_SHARE_INSIDE = 0.5
WIDEST_SPACE = 1.2  # times the line's thickness; a wider gap holds text that the detector missed


def split_into_words(lines: Dataset, detector: Detector) -> Dataset:
    """Each line keeps its outline, and is cut at the spaces between the detector's words.

    So the spaces are model-labelled. A line in which the detector finds nothing stays whole.
    """
    return replace(lines, photos=tuple(_split(photo, detector) for photo in lines), unit="word")


def _split(photo: Photo, detector: Detector) -> Photo:
    found = detector(photo.pixels()).quads
    outlines = [tightest_rectangle(line.polygon) for line in photo.regions]
    shapes = to_shapes(found)
    is_inside = overlaps(to_shapes(outlines), shapes) > LEAST_SHARE_INSIDE * shapely.area(shapes)
    words = (
        word
        for line, outline, inside in zip(photo.regions, outlines, is_inside, strict=True)
        for word in _words(line, outline, found[inside])
    )
    return replace(photo, regions=tuple(words))


def _words(line: Region, quad: Polygon, inside: Quads) -> Iterator[Region]:
    if line.ignored or len(inside) < 2:
        yield line
        return
    along, across = sorted(side_vectors(quad), key=np.linalg.norm, reverse=True)
    shares = (inside - quad.mean(0)) @ along / (along @ along)  # the line runs from -0.5 to 0.5
    spans = np.stack([shares.min(1), shares.max(1)], -1).clip(-0.5, 0.5)
    starts, ends = spans[spans[:, 0].argsort()].T
    thickness = np.linalg.norm(across) / np.linalg.norm(along)
    gaps = starts[1:] - np.maximum.accumulate(ends)[:-1]
    is_space = (gaps > -thickness / 4) & (gaps < WIDEST_SPACE * thickness)
    word_starts, word_ends = starts[1:][is_space], (starts[1:] - gaps.clip(0))[is_space]
    for start, end in zip([-0.5, *word_starts], [*word_ends, 0.5], strict=True):
        corners = rectangle(start, -0.5, end, 0.5) @ np.array([along, across])
        yield Region(corners + quad.mean(0), origin=line.origin)
