"""The shipped model on drawn pictures of the kinds that people report."""

import numpy as np
import pytest
import shapely

from keras_textdet.geometry.polygons import side_lengths, to_shapes
from keras_textdet.media.pictures import read_picture

# How many labels of each picture are boxed whole, as docs/edge.md publishes.
BOXED_WHOLE = {
    "dot_matrix": 6,
    "lone_characters": 48,
    "long_strings": 12,
    "number_columns": 90,
    "ruled_amounts": 56,
    "signed_numbers": 50,
    "small_print": 18,
    "thin_strip": 1,
    "tight_chinese": 14,
    "upright_columns": 11,
}


def is_boxed_whole(index, labels, lines):
    """Whether one line, grown a little, covers the label and takes in no other row's centre."""
    width, height = sides = side_lengths(labels[index])
    across = 0 if height > 2 * width and width > 12 else 1  # upright text has columns
    label, centres = shapely.polygons(labels[index]), labels.mean(1)
    elsewhere = centres[abs(centres - centres[index])[:, across] > sides[across] / 2]
    grown = shapely.buffer(lines, max(1.5, 0.15 * sides.min()))
    covering = grown[shapely.area(shapely.intersection(grown, label)) >= 0.99 * label.area]
    return any(not shapely.contains_xy(line, *elsewhere.T).any() for line in covering)


@pytest.mark.parametrize("kind", BOXED_WHOLE)
def test_labels_are_boxed_whole(detector, data, kind):
    rows = (data / f"hard_cases/lines_{kind}.txt").read_text("utf-8").splitlines()
    labels = np.array([row.split(",")[:8] for row in rows], float).reshape(-1, 4, 2)
    lines = to_shapes(detector(data / f"hard_cases/{kind}.png").lines().polygons)
    count = sum(is_boxed_whole(index, labels, lines) for index in range(len(labels)))
    assert count >= round(0.96 * BOXED_WHOLE[kind])  # int8 rounds differently on other CPUs


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_rotated_page_gets_its_direction(detector, data, quarter_turns):
    page = read_picture(data / "hard_cases/small_print.png")
    errors = np.radians(detector(np.rot90(page, quarter_turns)).angles + 90 * quarter_turns)
    assert (np.cos(errors) > 0.9).mean() > 0.95
