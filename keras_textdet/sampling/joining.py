"""Line labels made from word labels, so that a line model can learn from more photos."""

from dataclasses import replace

import numpy as np

from keras_textdet.datasets.labels import Dataset, Region
from keras_textdet.geometry.lines import group_lines
from keras_textdet.geometry.polygons import enclosing_quad, tightest_rectangle


def joined_into_lines(words: Dataset) -> Dataset:
    """Words are joined as `Detections.lines` joins them. One don't-care word spoils its line."""
    photos = tuple(replace(photo, regions=_lines(photo.regions)) for photo in words)
    return replace(words, photos=photos, unit="line")


def _lines(words: tuple[Region, ...]) -> tuple[Region, ...]:
    quads = np.array([tightest_rectangle(word.polygon) for word in words]).reshape(-1, 4, 2)
    return tuple(
        Region(
            enclosing_quad(np.concatenate([words[index].polygon for index in line])),
            " ".join(words[index].text for index in line),
            any(words[index].ignored for index in line),
        )
        for line in group_lines(quads)
    )
