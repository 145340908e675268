"""YOLO: a class and then shares of the photo's width and height, one region to a row.

An oriented box is `class x1 y1 ... x4 y4`, a polygon has more corners, and a level box is
`class x y width height` about its centre.
"""

import numpy as np

from keras_textdet.datasets.entries import box
from keras_textdet.datasets.fields import leading_numbers, split_numbers
from keras_textdet.datasets.labels import Region

_LARGEST_SHARE = 2  # a box may pass the edge, but anything more is pixels


def recognises(row: str) -> bool:
    """Rows in pixels too, so that they are refused and not taken for ICDAR 2013's."""
    fields = split_numbers(row)
    numbers = leading_numbers(fields)
    if len(numbers) < 5 or not numbers[0].is_integer():
        return False
    if max(map(abs, numbers[1:])) <= _LARGEST_SHARE:
        return len(numbers) == len(fields) or fields == row.split()
    return len(numbers) == len(fields) and '"' not in row and fields == row.split()


def parse_row(row: str) -> Region:
    fields = split_numbers(row)
    numbers = leading_numbers(fields)
    if len(numbers) != len(fields) or len(fields) < 5 or len(fields) % 2 == 0:
        raise ValueError("expected a class and then pairs of numbers, separated by spaces")
    if max(map(abs, numbers[1:])) > _LARGEST_SHARE:
        raise ValueError("expected shares of the photo's size, from 0 to 1; YOLO takes no pixels")
    if len(numbers) > 5:
        return Region(np.array(numbers[1:], np.float32).reshape(-1, 2))
    _, x, y, width, height = numbers
    return Region(box(x - width / 2, y - height / 2, x + width / 2, y + height / 2))
