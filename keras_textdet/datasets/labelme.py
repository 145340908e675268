"""LabelMe: a JSON file of shapes for each photo."""

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from keras_textdet.datasets.entries import (
    DONT_CARE,
    Entry,
    box,
    faults_at,
    keyword,
    outline,
    stated_size,
)
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.pairing import relative
from keras_textdet.geometry.polygons import axes

MARK = rb'"(shapes|imagePath|imageData)"\s*:'
_DONT_CARES = (DONT_CARE, "__ignore__")
_OPEN_SHAPES = ("point", "points", "line", "linestrip")
_UNIT_CIRCLE = axes(np.radians(np.arange(0, 360, 15)))[:, 0]


def read(path: Path) -> Iterator[Entry]:
    regions, remarks = [], []
    with faults_at(str(path)):
        document = json.loads(path.read_bytes())
        for number, shape in enumerate(document["shapes"], 1):
            origin = f"{path}, shape {number}"
            with faults_at(origin):
                regions.append(_region(shape, origin))
            if (kind := keyword(shape.get("shape_type"))) in _OPEN_SHAPES:
                remarks.append(f"{origin}: a {kind} encloses nothing, so it is don't-care")
        photo = document.get("imagePath") or f"{path.stem}.jpg"
        # A photo and its labels that were renamed together still hold the old name.
        named = PureWindowsPath(photo)
        if named.stem != path.stem and path.with_suffix(named.suffix).is_file():
            photo = path.stem + named.suffix
        size = stated_size(document.get("imageWidth"), document.get("imageHeight"))
    yield Entry(photo, tuple(regions), str(path), size, tuple(remarks))


def _region(shape: dict[str, Any], origin: str) -> Region:
    kind, points = keyword(shape.get("shape_type")), shape["points"]
    text = str(shape.get("label") or "").strip()
    if kind == "circle":
        centre, rim = np.array(points, float)
        polygon = outline(centre + math.dist(centre, rim) * _UNIT_CIRCLE)
    elif kind in ("rectangle", "mask") and len(points) == 2:
        polygon = box(*points[0], *points[1])
    else:
        polygon = outline(points)
    return Region(polygon, text, text in _DONT_CARES or kind in _OPEN_SHAPES, origin=origin)


def as_text(path: Path, photo: Path, size: tuple[int, int], regions: Iterable[Region]) -> str:
    """The label file at `path`, for a photo that a viewer shows at `size`."""
    name = relative(photo.parent.resolve() / photo.name, path.parent.resolve())
    shapes = [
        {
            "label": DONT_CARE if region.ignored else region.text or "text",
            "points": region.polygon.astype(float).round(1).tolist(),
            "group_id": None,
            "description": "",
            "shape_type": "polygon",
            "flags": {},
        }
        for region in regions
    ]
    document: dict[str, Any] = {
        "version": "5.7.0",
        "flags": {},
        "shapes": shapes,
        "imagePath": name.as_posix(),
        "imageData": None,
        "imageHeight": size[1],
        "imageWidth": size[0],
    }
    return json.dumps(document, indent=2) + "\n"
