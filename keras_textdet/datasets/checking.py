"""Checks a data set before any time is spent on training."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely

from keras_textdet.datasets.labels import Dataset, Photo
from keras_textdet.errors import PictureError
from keras_textdet.geometry.polygons import to_shapes
from keras_textdet.media.headers import read_header

EDGE_TOLERANCE = 2  # pixels
SAME_BOX_IOU = 0.9
_GLANCE = 64  # pixels; a damaged JPEG fails at any size, and this one is quick


@dataclass(frozen=True)
class Findings:
    """`summary` is a few lines to print. Each of `problems` is one line, and names its file."""

    summary: str
    problems: list[str]


def check(dataset: Dataset) -> Findings:
    """What a data set holds, and what looks wrong with it. Every photo is decoded."""
    problems = list(dataset.remarks)
    originals: dict[bytes, Path] = {}
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        for photo, (digest, faults) in zip(dataset, pool.map(_inspect, dataset), strict=True):
            problems += faults
            if digest and (first := originals.setdefault(digest, photo.path)) != photo.path:
                problems.append(f"{photo.path}: a copy of {first}")
    if all(region.ignored for photo in dataset for region in photo.regions):
        problems.append(f"{dataset.name}: no photo has any text to learn from")
    return Findings(_summary(dataset), [" ".join(problem.splitlines()) for problem in problems])


def _summary(dataset: Dataset) -> str:
    regions = [region for photo in dataset for region in photo.regions]
    heights = [region.height for region in regions if not region.ignored]
    bare = sum(not photo.regions for photo in dataset)
    lines = [
        f"{dataset.name}: {len(dataset):,} photos, {bare:,} of them with no text",
        f"{len(heights):,} {dataset.unit}s and {len(regions) - len(heights):,} don't-care regions",
    ]
    if heights:
        least, low, median, high, most = np.percentile(heights, [0, 10, 50, 90, 100])
        lines.append(
            f"text is {least:.0f} to {most:.0f} pixels high: median {median:.0f}, "
            f"and four fifths from {low:.0f} to {high:.0f}"
        )
    return "\n".join(lines)


def _inspect(photo: Photo) -> tuple[bytes | None, list[str]]:
    """A digest of the photo's file, and its problems."""
    try:
        size = read_header(photo.path).size(photo.turned)
        photo.shrunk(_GLANCE)
    except PictureError as error:
        return None, [str(error)]
    return hashlib.sha256(photo.path.read_bytes()).digest(), list(_box_problems(photo, size))


def _box_problems(photo: Photo, size: tuple[int, int]) -> Iterator[str]:
    regions = [region for region in photo.regions if not region.ignored]
    places = [region.origin or f"{photo.path}, box {n}" for n, region in enumerate(regions, 1)]
    for place, region in zip(places, regions, strict=True):
        beyond = max(-region.polygon.min(), (region.polygon - size).max())
        if beyond > EDGE_TOLERANCE:
            yield f"{place}: the box runs {beyond:.0f} pixels past the edge of {photo.path.name}"
        if len(region.polygon) > 3 and not shapely.LinearRing(region.polygon).is_simple:
            yield f"{place}: the outline crosses itself, so its convex hull is used"
    shapes = to_shapes([region.polygon for region in regions])
    for later, earlier in shapely.STRtree(shapes).query(shapes).T:
        if later > earlier:
            shared = shapes[later].intersection(shapes[earlier]).area
            if shared > SAME_BOX_IOU * (shapes[later].area + shapes[earlier].area - shared):
                yield f"{places[later]}: the box repeats that of {places[earlier]}"
