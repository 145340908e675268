"""COCO: one JSON file of `images`, and of `annotations` that refer to them."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.entries import (
    DONT_CARE,
    Entry,
    box,
    faults_at,
    finite,
    flag,
    outline,
    stated_size,
)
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
        with faults_at(origin := f"{path}, image {image['id']}"):
            size = stated_size(image.get("width"), image.get("height"))
            yield Entry(str(image["file_name"]), tuple(regions[str(image["id"])]), origin, size)


def bounding_box(annotation: Item) -> Polygon:
    left, top, width, height = (finite(side, "a side of 'bbox'") for side in annotation["bbox"])
    return box(left, top, left + width, top + height)


def _region(annotation: Item, origin: str) -> Region:
    attributes = annotation.get("attributes")  # CVAT nests what it adds
    fields = (attributes or {}) | annotation
    parts = fields.get("segmentation")
    if isinstance(parts, dict) and attributes is not None:
        fields["iscrowd"] = fields.get("is_crowd")  # CVAT gives every mask an `iscrowd` of 1
    if isinstance(parts, dict):
        parts = _mask_outlines(parts)
    if not parts:
        polygon = bounding_box(annotation)
        if degrees := finite(fields.get("rotation") or 0, "'rotation'"):
            centre = polygon.mean(0)
            polygon = outline((polygon - centre) @ axes(np.radians(degrees)) + centre)
    elif len(parts) > 1 and isinstance(parts[0], list) and len(parts[0]) > 2:
        polygon = outline(cv2.convexHull(np.concatenate([outline(part) for part in parts])))
    else:
        polygon = outline(parts)
    text = str(fields.get("text") or fields.get("transcription") or "").strip()
    ignored = flag(fields, "iscrowd") or flag(fields, "ignore") or text == DONT_CARE
    return Region(polygon, text, ignored, origin=origin)


def _mask_outlines(mask: Item) -> list[list[float]]:
    """The parts of a mask whose runs go down its columns. A compressed one gives none."""
    if not isinstance(mask["counts"], list):
        return []
    height, ends = int(mask["size"][0]), np.cumsum(np.array(mask["counts"], np.int64)).tolist()
    strips = [
        (x, max(start - x * height, 0), x + 1, min(end - x * height, height))
        for start, end in zip(ends[::2], ends[1::2], strict=False)
        for x in range(start // height, min(-(-end // height), int(mask["size"][1])))
        if end > start
    ]
    shape = shapely.union_all(shapely.box(*np.reshape(strips, (-1, 4)).T))
    shape = shape.normalize().simplify(1)  # old GEOS keeps the first point, so make it a corner
    return [np.ravel(part.exterior.coords).tolist() for part in shapely.get_parts(shape)]
