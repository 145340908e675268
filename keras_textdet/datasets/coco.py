"""COCO: one JSON file of `images`, and of `annotations` that refer to them."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.entries import DONT_CARE, Entry, box, faults_at, outline, stated_size
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.polygons import axes

MARK = rb'"(images|annotations)"\s*:\s*\[\s*\{'
Item = dict[str, Any]


def read(path: Path) -> Iterator[Entry]:
    with faults_at(str(path)):
        document = json.loads(path.read_bytes())
        yield from entries(path, document["images"], document["annotations"], _region)


def entries(
    path: Path,
    images: list[Item],
    annotations: Iterable[Item],
    read_region: Callable[[Item, str], Region],
) -> Iterator[Entry]:
    regions: dict[str, list[Region]] = {str(image["id"]): [] for image in images}
    if len(regions) < len(images):
        raise ValueError("two images share an id")
    for number, annotation in enumerate(annotations, 1):
        origin = f"{path}, annotation {annotation.get('id', number)}"
        with faults_at(origin):
            if (owner := str(annotation["image_id"])) not in regions:
                raise ValueError(f"no image has the id {owner}")
            regions[owner].append(read_region(annotation, origin))
    for image in images:
        size = stated_size(image.get("width"), image.get("height"))
        origin = f"{path}, image {image['id']}"
        yield Entry(str(image["file_name"]), tuple(regions[str(image["id"])]), origin, size)


def bounding_box(annotation: Item) -> Polygon:
    left, top, width, height = map(float, annotation["bbox"])
    return box(left, top, left + width, top + height)


def _region(annotation: Item, origin: str) -> Region:
    fields = (annotation.get("attributes") or {}) | annotation  # CVAT nests what it adds
    parts = fields.get("segmentation")
    if not parts or isinstance(parts, dict):  # a dict is a run-length mask
        polygon = bounding_box(annotation)
        if degrees := fields.get("rotation"):
            centre = polygon.mean(0)
            polygon = outline((polygon - centre) @ axes(np.radians(degrees)) + centre)
    elif len(parts) > 1 and isinstance(parts[0], list) and len(parts[0]) > 2:
        polygon = outline(cv2.convexHull(np.concatenate([outline(part) for part in parts])))
    else:
        polygon = outline(parts)
    text = str(fields.get("text") or fields.get("transcription") or "")
    ignored = bool(fields.get("iscrowd") or fields.get("ignore")) or text == DONT_CARE
    return Region(polygon, text, ignored, origin=origin)
