"""SCUT-CTW1500: text lines as polygons of 14 corners, in three layouts.

The first release has rows of a bounding box and then the corners' offsets from its top left. The
second has an XML file for each training photo, and rows of `x1,y1,...,x14,y14,####text` for tests.
"""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from keras_textdet.datasets.entries import DONT_CARE, Entry, faults_at, outline
from keras_textdet.datasets.fields import leading_numbers, pixels, split_fields, transcription
from keras_textdet.datasets.labels import Region

MARK = rb"<segs>|<Annotations>\s*<image\s+file="
TEST_PREFIX = "000"  # 0001001.txt labels 1001.jpg
_NUMBERS = 28
_BEFORE_TEXT = "####"


def recognises(row: str) -> bool:
    fields = split_fields(row.rstrip(",;"))
    numbers = leading_numbers(fields)
    if len(numbers) == len(fields) == 4 + _NUMBERS:
        start, end, *offsets = np.reshape(numbers, (-1, 2))
        return bool(np.abs(start + np.max(offsets, 0) - end).max() <= 0.1 * (end - start).max())
    return len(numbers) == _NUMBERS and transcription(fields[_NUMBERS:]).startswith(_BEFORE_TEXT)


def parse_row(row: str) -> Region:
    fields = split_fields(row)
    count = len(leading_numbers(fields))
    text = transcription(fields[count:])
    if count not in (_NUMBERS, 4 + _NUMBERS) or (count == _NUMBERS) != text.startswith("#"):
        raise ValueError("expected 32 numbers, or 28 and then #### and the text")
    points = np.reshape(pixels(fields[:count]), (-1, 2))
    text = text.removeprefix(_BEFORE_TEXT)
    corners = points if count == _NUMBERS else points[0] + points[2:]
    return Region(outline(corners), text, text == DONT_CARE)


def read(path: Path) -> Iterator[Entry]:
    with faults_at(str(path)):
        images = ElementTree.parse(path).findall("image")
        for image in images:
            boxes = enumerate(image.iter("box"), 1)
            regions = tuple(_region(box, f"{path}, box {number}") for number, box in boxes)
            photo = image.attrib["file"] if images[1:] else f"{path.stem}.jpg"
            yield Entry(photo, regions, str(path))


def _region(box: ElementTree.Element, origin: str) -> Region:
    text = box.findtext("label", "").strip()
    with faults_at(origin):
        polygon = outline(box.findtext("segs", "").split(","))
    return Region(polygon, text, text == DONT_CARE, origin=origin)
