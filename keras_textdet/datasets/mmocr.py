"""MMOCR 1.x: one JSON file whose `data_list` holds each photo with its `instances`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from keras_textdet.datasets.entries import (
    DONT_CARE,
    Entry,
    box,
    faults_at,
    flag,
    outline,
    stated_size,
)
from keras_textdet.datasets.labels import Region

MARK = rb'"data_list"\s*:'


def read(path: Path) -> Iterator[Entry]:
    with faults_at(str(path)):
        photos = list(json.loads(path.read_bytes())["data_list"])
    for number, photo in enumerate(photos, 1):
        origin = f"{path}, photo {number}"
        with faults_at(origin):
            instances = enumerate(photo["instances"], 1)
            regions = tuple(_region(item, f"{origin}, box {count}") for count, item in instances)
            size = stated_size(photo.get("width"), photo.get("height"))
            yield Entry(str(photo["img_path"]), regions, origin, size)


def _region(instance: dict[str, Any], origin: str) -> Region:
    polygon = outline(instance["polygon"]) if instance.get("polygon") else box(*instance["bbox"])
    text = str(instance.get("text") or "").strip()
    return Region(polygon, text, flag(instance, "ignore") or text == DONT_CARE, origin=origin)
