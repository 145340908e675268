"""MSRA-TD500: `index difficult x y width height angle` in `NAME.gt`, one text line to a row."""

import numpy as np

from keras_textdet.datasets.fields import leading_numbers, pixels, split_numbers
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.polygons import axes, rectangle


def parse_row(row: str) -> Region:
    """x and y are the corner before the box is rotated about its centre, by radians."""
    fields = split_numbers(row)
    numbers = leading_numbers(fields)
    if len(numbers) != 7 or len(fields) != 7:
        raise ValueError("expected 'index difficult x y width height angle', separated by spaces")
    (x, y, width, height), difficult, angle = pixels(fields[2:6]), numbers[1], numbers[6]
    corners = rectangle(-width / 2, -height / 2, width / 2, height / 2) @ axes(angle)
    polygon = corners + np.array([x + width / 2, y + height / 2])
    return Region(polygon.astype(np.float32), ignored=bool(difficult))
