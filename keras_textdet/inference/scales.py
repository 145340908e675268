"""Looks at a picture at the scales that its text calls for.

Most pictures need one look. Small text earns closer looks, and large text more distant ones.
Text on its side earns a look at the picture turned.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import cv2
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
SMALL_TEXT_AT_FULL_SIZE = 18  # only a small picture is then enlarged, which costs little
LARGE_TEXT = 70
HINT_OF_LARGE_TEXT = 64
HINT_THRESHOLD = 0.5  # boxes this doubtful are not reported, but do steer the next look

SMALLEST_FIRST_SCALE = 0.3  # any smaller, and a scan's text would leave no hint
MOST_FRAMES_ENLARGED = 4 / 3  # the area to which a small picture may grow
STEP_BACK, SHORT_STEP_BACK = 3, 2
THINNEST_PIECE = 0.3  # of a large word; anything thinner under its box is a word of its own
ELONGATED = 1.5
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
    longer, shorter = max(picture.size), min(picture.size)
    if max_side:
        only = _look(runtime, picture, threshold, min(1, max_side / longer), may_turn=False)
        return _combine([only], threshold)

    look = partial(_look, runtime, picture, threshold)
    frame, fitting = runtime.contract.frame, runtime.contract.fitting_scale(picture.size)
    closest = np.clip(
        (MOST_FRAMES_ENLARGED * frame[0] * frame[1] / (longer * shorter)) ** 0.5, 1, 2
    )
    closest = min(closest, (MOST_PIXELS / (longer * shorter)) ** 0.5)

    looks = [look(max(fitting, SMALLEST_FIRST_SCALE))]
    while looks[0].scale < 0.8 * closest and _has_small_text(looks[0]):
        looks.insert(0, look(min(2 * looks[0].scale, closest)))
    while looks[-1].scale > 1.5 * fitting or _may_have_large_text(looks[-1], shorter):
        step = SHORT_STEP_BACK if _has_large_text(looks[-1]) else STEP_BACK
        looks.append(look(looks[-1].scale / step))
    return _combine(looks, threshold)


def _look(
    runtime: Runtime, picture: Picture, threshold: float, scale: float, may_turn: bool = True
) -> Look:
    """Models find text best when it is level, even upside down, so one turn serves either side."""
    width, height = (max(1, round(side * scale)) for side in picture.size)
    pixels = picture.resized(width, height)

    def find(turned: bool) -> Detections:
        seen = cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE) if turned else pixels
        quads, scores = decode(run_tiled(runtime, seen), runtime.contract, threshold)
        if turned:
            quads = np.roll(quads[..., ::-1] * (-1, 1) + (width, 0), 1, 1)
        quads = (quads * np.divide(picture.size, (width, height))).clip(0, picture.size)
        is_hint = scores >= min(threshold, HINT_THRESHOLD)
        keep = is_hint & (side_lengths(quads).min(1) * scale >= 2)
        return Detections(quads[keep], scores[keep])

    found = find(turned=False)
    if may_turn and _is_mostly_sideways(found):
        found = max(found, find(turned=True), key=lambda f: (f.scores - threshold).clip(0).sum())
    return Look(scale, found)


def decode(maps: Maps, contract: Contract, threshold: float) -> tuple[Quads, Array]:
    """Every quad and its score. A low threshold also lets fainter cells make boxes."""
    core_threshold = min(threshold, contract.core_threshold)
    quads, scores = HEADS[contract.head].decode(maps, contract.stride, core_threshold)
    return quads, scores


def _is_mostly_sideways(found: Detections) -> bool:
    widths, heights = side_lengths(found.quads).T
    return bool((heights > ELONGATED * widths).sum() > (widths > ELONGATED * heights).sum())


def _has_small_text(look: Look) -> bool:
    small = look.thicknesses < (SMALL_TEXT if look.scale < 1 else SMALL_TEXT_AT_FULL_SIZE)
    return bool(small.sum() >= max(3, 0.25 * len(small)))


def _may_have_large_text(look: Look, shorter_side: int) -> bool:
    if shorter_side * look.scale < 1.5 * LARGE_TEXT:
        return False
    return not len(look.found) or _has_large_text(look)


def _has_large_text(look: Look) -> bool:
    return bool((look.thicknesses >= HINT_OF_LARGE_TEXT).any())


def _combine(looks: list[Look], threshold: float) -> Detections:
    """From close to distant: a large word replaces the pieces that closer looks made of it."""
    found = looks[0].found[looks[0].found.scores >= threshold]
    for closer, look in pairwise(looks):
        is_large = look.thicknesses * closer.scale / look.scale >= LARGE_TEXT
        large = look.found[is_large & (look.found.scores >= threshold)]
        if len(large):
            found = found[_covered(found.quads, large.quads) < 0.5] + large
    return found


def _covered(quads: Quads, covers: Quads) -> Array:
    """The share of each quad that lies under those `covers` of which it could be a piece."""
    thicknesses, cover_thicknesses = side_lengths(quads).min(1), side_lengths(covers).min(1)
    could_be_piece = thicknesses[:, None] >= THINNEST_PIECE * cover_thicknesses
    shapes, cover_shapes = shapely.polygons(quads), shapely.polygons(covers)
    touches = shapely.intersects(shapes[:, None], cover_shapes)  # so that each union is of a few
    cover = shapely.union_all(np.where(could_be_piece & touches, cover_shapes, None), axis=1)
    return shapely.area(shapely.intersection(shapes, cover)) / shapely.area(shapes)
