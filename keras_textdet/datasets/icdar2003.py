"""ICDAR 2003: one XML file, whose `tagset` holds each photo with its `taggedRectangles`."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from keras_textdet.datasets.entries import Entry, faults_at, outline, stated_size
from keras_textdet.datasets.labels import Region
from keras_textdet.errors import LabelError

MARK = rb"<tagset[\s>]"
FILE_NAME = "words.xml"  # the two files beside it repeat its boxes


def read(path: Path) -> Iterator[Entry]:
    with faults_at(str(path)):
        images = ElementTree.parse(path).findall("image")
    for number, image in enumerate(images, 1):
        if not (photo := image.findtext("imageName", "").strip()):
            raise LabelError(f"{path}, photo {number}: 'imageName' is missing")
        with faults_at(origin := f"{path}, {photo}"):
            boxes = enumerate(image.iter("taggedRectangle"), 1)
            regions = tuple(_region(box, f"{origin}, box {count}") for count, box in boxes)
            sizes = (stated_size(size.get("x"), size.get("y")) for size in image.iter("resolution"))
            yield Entry(photo, regions, origin, next(sizes, None))


def _region(box: ElementTree.Element, origin: str) -> Region:
    """`offset` slants italic text: the top side lies that far to the right of the bottom."""
    left, top, width, height = (float(box.attrib[name]) for name in ("x", "y", "width", "height"))
    if float(box.get("rotation", 0)):
        raise ValueError("a box has a rotation, which is not read; use a format with corners")
    right, bottom, slant = left + width, top + height, float(box.get("offset", 0)) / 2
    corners = [left + slant, top, right + slant, top, right - slant, bottom, left - slant, bottom]
    return Region(outline(corners), box.findtext("tag", "").strip(), origin=origin)
