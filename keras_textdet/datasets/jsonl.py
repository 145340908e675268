"""What `textdet detect` prints: a line of JSON for each photo."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.entries import Entry, faults_at, finite, outline, stated_size
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.rows import read_rows

MARK = rb'"source"\s*:[^\n]*"boxes"\s*:|"boxes"\s*:\s*\[\s*(\]|\{[^{}]*"quad")'


class Saved(NamedTuple):
    """One photo's detections. The regions of `entry` are their outlines."""

    entry: Entry
    quads: list[Polygon]
    scores: list[float]


def read(path: Path) -> Iterator[Entry]:
    return (saved.entry for saved in read_saved(path))


def read_saved(path: Path) -> Iterator[Saved]:
    for origin, row in read_rows(path.read_bytes(), str(path)):
        with faults_at(origin):
            if row[0] == "[" or row == "{":
                raise ValueError("expected a whole JSON object on each line, with no list around")
            record = json.loads(row)
            if "frame" in record or "page" in record:
                raise ValueError("a video's frame or a file's page; only photos can be read back")
            boxes = record["boxes"]
            regions = tuple(_region(box, f"{origin}, box {n}") for n, box in enumerate(boxes, 1))
            scores = [finite(box.get("score", 1), "'score'") for box in boxes]
            quads = [outline(box["quad"]) for box in boxes]
            # A source is as it was typed, so it starts from where the command ran.
            photo = record["source"]
            if not (path.parent / photo).exists() and os.path.exists(photo):
                photo = os.path.abspath(photo)
            size = stated_size(record.get("width"), record.get("height"))
        yield Saved(Entry(photo, regions, origin, size), quads, scores)


def _region(box: dict[str, Any], origin: str) -> Region:
    return Region(
        outline(box.get("polygon") or box["quad"]), str(box.get("text") or ""), origin=origin
    )
