"""ICDAR 2015: `x1,y1,x2,y2,x3,y3,x4,y4,text`, one region to a row.

CVAT's export mixes ICDAR 2013's boxes with polygons of any length, whose text is in quotes.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from keras_textdet.datasets import icdar2013
from keras_textdet.datasets.entries import DONT_CARE, outline
from keras_textdet.datasets.fields import (
    is_dont_care,
    is_quoted,
    leading_numbers,
    pixels,
    split_fields,
    transcription,
)
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.polygons import enclosing_quad

_NEEDS_QUOTES = re.compile(r'"|^[-+\d. ]+,|,$')


def parse_row(row: str, detected: bool = False) -> Region:
    """Where a row may hold more corners, a `detected` one does, and a label is refused."""
    if icdar2013.is_spaced(row):
        return icdar2013.parse_row(row)
    fields = split_fields(row)
    count = len(leading_numbers(fields)) // 2 * 2
    if count != 8 and not _is_polygon(fields, count):
        if count < 8:
            raise ValueError("expected eight numbers and then the text, separated by commas")
        if not _may_be_corners(fields[:count]):
            count = 8
        elif not detected:
            raise ValueError(
                "more than four corners, or text that looks so; put the text in quotes"
            )
    text = transcription(fields[count:])
    return Region(outline(pixels(fields[:count])), text, is_dont_care(text))


def _is_polygon(fields: Sequence[str], count: int) -> bool:
    """As CVAT writes one: its text is in quotes or, if it has none, every number has a point."""
    if count < 6 or is_quoted(fields[count - 1]):
        return False
    return is_quoted(fields[count]) if fields[count:] else all("." in field for field in fields)


def _may_be_corners(fields: Sequence[str]) -> bool:
    """Whether the numbers after the eighth are written as the corners are, and lie near them."""
    corners, others = " ".join(fields[:8]), " ".join(fields[8:])
    if re.search(r"(?<![\d.])0\d", others) or ("." in others and "." not in corners):
        return False
    points = np.reshape(leading_numbers(fields), (-1, 2))
    distance = np.abs(points[4] - points[:4]).max(1).min()
    return len(points) > 5 or bool(distance <= np.ptp(points[:4], axis=0).max())


def has_nine_numbers(row: str) -> bool:
    """In most rows, that is an extra column, such as an index. In a few, it is the text."""
    fields = split_fields(row)
    return len(leading_numbers(fields)) == 9 and bool(transcription(fields[9:10]))


def parse_strictly(row: str) -> Region:
    if has_nine_numbers(row):
        raise ValueError("nine numbers before the text; remove the column that is no coordinate")
    return parse_row(row)


def as_text(regions: Iterable[Region]) -> str:
    """Whole pixels, as the organisers' tools demand. Other polygons become their rectangles."""
    rows = []
    for region in regions:
        corners = np.rint(enclosing_quad(region.polygon)).astype(int).ravel()
        text = DONT_CARE if region.ignored else " ".join(region.text.splitlines())
        if _NEEDS_QUOTES.search(text):
            text = '"' + text.replace('"', '""') + '"'
        rows.append(",".join(map(str, corners)) + (f",{text}\n" if text else "\n"))
    return "".join(rows)


def write(path: Path, regions: Iterable[Region]) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(as_text(regions))
