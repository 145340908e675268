"""COCO-Text, versions 1 and 2: one JSON file of `imgs` and `anns`, for all of its halves."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from keras_textdet.datasets import coco
from keras_textdet.datasets.entries import Entry, faults_at, outline
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.pairing import half_named

MARK = rb'"(imgs|anns|imgToAnns)"\s*:\s*\{'


def read(path: Path) -> Iterator[Entry]:
    """Of several halves, the one in the file's name, or else the training half."""
    with faults_at(str(path)):
        document = json.loads(path.read_bytes())
        images = list(document["imgs"].values())
        entries = list(coco.entries(path, images, document["anns"].values(), _region))
    halves = [image.get("set") for image in images]
    if len(set(halves)) > 1:
        half = half_named(path.stem) or "train"
        entries = [entry for entry, its in zip(entries, halves, strict=True) if its == half]
        remark = f"{path}: only its '{half}' photos are read; the file's name chooses the half"
        entries[:1] = [replace(entry, remarks=(remark,)) for entry in entries[:1]]
    yield from entries


def _region(annotation: coco.Item, origin: str) -> Region:
    corners = annotation.get("mask") or annotation.get("polygon")
    polygon = outline(corners) if corners else coco.bounding_box(annotation)
    ignored = annotation.get("legibility") == "illegible"
    return Region(polygon, annotation.get("utf8_string") or "", ignored, origin=origin)
