"""ICDAR 2015: `x1,y1,x2,y2,x3,y3,x4,y4,text`, one region to a row."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from keras_textdet.datasets.entries import DONT_CARE, outline
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.rows import is_dont_care, leading_numbers, split_fields, transcription
from keras_textdet.geometry.polygons import enclosing_quad


def parse_row(row: str) -> Region:
    fields = split_fields(row)
    numbers = leading_numbers(fields)
    if len(numbers) < 8:
        raise ValueError("expected eight numbers and then the text, separated by commas")
    if 12 <= len(numbers) < len(fields) and fields[len(numbers)].strip():
        raise ValueError("more than four corners; name a file of polygons NAME.jpg.txt")
    text = transcription(fields[8:])
    return Region(outline(numbers[:8]), text, is_dont_care(text))


def as_text(regions: Iterable[Region]) -> str:
    """Whole pixels, as the organisers' tools demand. Other polygons become their rectangles."""
    rows = []
    for region in regions:
        corners = np.rint(enclosing_quad(region.polygon)).astype(int).ravel()
        text = DONT_CARE if region.ignored else region.text
        rows.append(",".join(map(str, corners)) + (f",{text}\n" if text else "\n"))
    return "".join(rows)


def write(path: Path, regions: Iterable[Region]) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(as_text(regions))
