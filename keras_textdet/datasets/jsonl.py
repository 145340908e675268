"""What `textdet detect` prints: a line of JSON for each photo."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from keras_textdet.datasets.entries import Entry, faults_at, outline, stated_size
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.rows import read_rows

MARK = rb'"source"\s*:[^\n]*"boxes"\s*:'


def read(path: Path) -> Iterator[Entry]:
    return (entry for entry, _ in read_with_scores(path))


def read_with_scores(path: Path) -> Iterator[tuple[Entry, list[float]]]:
    for origin, row in read_rows(path.read_bytes(), str(path)):
        with faults_at(origin):
            record = json.loads(row)
            if "frame" in record or "page" in record:
                raise ValueError("a video's frame or a file's page; only photos can be read back")
            regions = tuple(
                Region(outline(item["quad"]), origin=f"{origin}, box {number}")
                for number, item in enumerate(record["boxes"], 1)
            )
            scores = [float(item.get("score", 1)) for item in record["boxes"]]
            # A source is as it was typed, so it starts from where the command ran.
            photo = record["source"]
            if not (path.parent / photo).exists() and os.path.exists(photo):
                photo = os.path.abspath(photo)
            size = stated_size(record.get("width"), record.get("height"))
        yield Entry(photo, regions, origin, size), scores
