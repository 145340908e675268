"""Looks at a picture at the scales that its text calls for.

Most pictures need one look. Small text earns closer looks, and large text more distant ones.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import shapely

from keras_textdet.arrays import Array, Maps, Quads
from keras_textdet.detections import Detections
from keras_textdet.geometry import HEADS
from keras_textdet.geometry.polygons import side_lengths
from keras_textdet.media.pictures import Picture
from keras_textdet.runtimes.contract import Contract, Runtime
from keras_textdet.runtimes.tiling import run_tiled

# Sizes are thicknesses of words, in pixels as the network sees them.
SMALL_TEXT = 13
LARGE_TEXT = 70
HINT_OF_LARGE_TEXT = 64
HINT_THRESHOLD = 0.5  # boxes this doubtful are not reported, but do steer the next look

SMALLEST_FIRST_SCALE = 0.3  # any smaller, and a scan's text would leave no hint
STEP_BACK = 3
MOST_PIXELS = 64e6


@dataclass(frozen=True)
class Look:
    """What was found at one scale, in the picture's own pixels."""

    scale: float
    found: Detections

    @property
    def thicknesses(self) -> Array:
        return side_lengths(self.found.quads).min(1) * self.scale


def search(
    runtime: Runtime, picture: Picture, threshold: float, max_side: int | None
) -> Detections:
    """With a `max_side` there is exactly one look, at that size or the picture's own."""
    look = partial(_look, runtime, picture, threshold)
    longer, shorter = max(picture.size), min(picture.size)
    if max_side:
        return _combine([look(min(1, max_side / longer))], threshold)

    frame, fitting = runtime.contract.frame, runtime.contract.fitting_scale(picture.size)
    # Only a picture well under the frame's size is worth enlarging.
    closest = 2 if 3 * longer * shorter <= frame[0] * frame[1] else 1
    closest = min(closest, (MOST_PIXELS / (longer * shorter)) ** 0.5)

    looks = [look(max(fitting, SMALLEST_FIRST_SCALE))]
    while looks[0].scale < 0.8 * closest and _has_small_text(looks[0]):
        looks.insert(0, look(min(2 * looks[0].scale, closest)))
    while looks[-1].scale > 1.5 * fitting or _may_have_large_text(looks[-1], shorter):
        looks.append(look(looks[-1].scale / STEP_BACK))
    return _combine(looks, threshold)


def _look(runtime: Runtime, picture: Picture, threshold: float, scale: float) -> Look:
    width, height = (max(1, round(side * scale)) for side in picture.size)
    maps = run_tiled(runtime, picture.resized(width, height))
    quads, scores = decode(maps, runtime.contract, threshold)
    quads = (quads * np.divide(picture.size, (width, height))).clip(0, picture.size)
    keep = (scores >= min(threshold, HINT_THRESHOLD)) & (side_lengths(quads).min(1) * scale >= 2)
    return Look(scale, Detections(quads[keep], scores[keep]))


def decode(maps: Maps, contract: Contract, threshold: float) -> tuple[Quads, Array]:
    """Every quad and its score. A low threshold also lets fainter cells make boxes."""
    core_threshold = min(threshold, contract.core_threshold)
    quads, scores = HEADS[contract.head].decode(maps, contract.stride, core_threshold)
    return quads, scores


def _has_small_text(look: Look) -> bool:
    small = look.thicknesses < SMALL_TEXT
    return bool(small.sum() >= max(3, 0.25 * len(small)))


def _may_have_large_text(look: Look, shorter_side: int) -> bool:
    if shorter_side * look.scale < 1.5 * LARGE_TEXT:
        return False
    return not len(look.found) or bool(look.thicknesses.max() >= HINT_OF_LARGE_TEXT)


def _combine(looks: list[Look], threshold: float) -> Detections:
    """From close to distant: a large word replaces the pieces that closer looks made of it."""
    found = looks[0].found[looks[0].found.scores >= threshold]
    for closer, look in pairwise(looks):
        is_large = look.thicknesses * closer.scale / look.scale >= LARGE_TEXT
        large = look.found[is_large & (look.found.scores >= threshold)]
        shapes, large_shapes = shapely.polygons(found.quads), shapely.polygons(large.quads)
        covered = shapely.area(shapely.intersection(shapes, shapely.union_all(large_shapes)))
        found = found[covered < 0.5 * shapely.area(shapes)] + large
    return found
