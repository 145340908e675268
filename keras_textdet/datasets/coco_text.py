"""COCO-Text 1 and 2, and TextOCR: one JSON file of `imgs` and `anns`, for one split or all."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from keras_textdet.datasets import coco
from keras_textdet.datasets.entries import Entry, faults_at, keyword, outline
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.pairing import split_named

MARK = rb'"(imgs|anns|imgToAnns)"\s*:\s*\{'


def read(path: Path) -> Iterator[Entry]:
    """Of several splits, the one in the file's name, or else the training split."""
    with faults_at(str(path)):
        document = json.loads(path.read_bytes())
        images = list(document["imgs"].values())
        entries = list(coco.entries(path, images, document["anns"].values(), _region))
    splits = [image.get("set") for image in images]
    if len(set(splits)) > 1:
        split = split_named(path.stem) or "train"
        entries = [entry for entry, its in zip(entries, splits, strict=True) if its == split]
        remark = f"{path}: only its '{split}' photos are read; the file's name chooses the split"
        entries[:1] = [replace(entry, remarks=(remark,)) for entry in entries[:1]]
    yield from entries


def _region(annotation: coco.Item, origin: str) -> Region:
    corners = annotation.get("mask") or annotation.get("polygon") or annotation.get("points")
    polygon = outline(corners) if corners else coco.bounding_box(annotation)
    text, legibility = str(annotation.get("utf8_string") or ""), annotation.get("legibility")
    if keyword(legibility or "legible") not in ("legible", "illegible"):
        raise ValueError(f"'legibility' must be legible or illegible; found {legibility!r}")
    # TextOCR has no such key, and gives illegible text as a full stop.
    ignored = keyword(legibility) == "illegible" if legibility else text == "."
    return Region(polygon, text, ignored, origin=origin)
