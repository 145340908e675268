"""One pass of the network over a picture, at one scale."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Maps
from keras_textdet.contract import Contract, Runtime
from keras_textdet.detections import Detections
from keras_textdet.geometry.polygons import side_lengths, to_shapes
from keras_textdet.heads import HEADS
from keras_textdet.media.pictures import Picture
from keras_textdet.runtimes.tiling import run_tiled

HINT_THRESHOLD = 0.5  # boxes this doubtful are not reported, but do steer the next pass
ELONGATED = 1.5
DOUBLE_IOU = 0.5
LEVEL_FAVOUR = 2.0  # a network tells which way up text is only when it sees it level
PAGE_SUPPORT = 0.4  # how far a score rises towards 1 on a page
PAGE_WORDS, PAGE_SCORE = (10, 20), 0.9  # a picture becomes a page over so many words this sure


@dataclass(frozen=True)
class Pass:
    """What was found at one scale, in the picture's own pixels, and its `text_scores`."""

    scale: float
    found: Detections
    cell_scores: Array = field(default_factory=lambda: np.zeros((1, 1), np.float32))

    @property
    def thicknesses(self) -> Array:
        """In pixels as the network saw them."""
        return side_lengths(self.found.quads).min(1) * self.scale


def run_pass(
    runtime: Runtime, picture: Picture, threshold: float, scale: float, may_rotate: bool = True
) -> Pass:
    """Models find level text best, even upside down, so one rotation serves text on either side."""
    width, height = (max(1, round(side * scale)) for side in picture.size)
    pixels = picture.resized(width, height)

    def find(maps: Maps, rotated: bool) -> Detections:
        found = decode(maps, runtime.contract, threshold)
        if rotated:
            found = _rotated_back(found, width)
        zoom = np.divide(picture.size, (width, height))
        found = found.moved(lambda points: (points * zoom).clip(0, picture.size))
        is_hint = found.scores >= min(threshold, HINT_THRESHOLD)
        return found[is_hint & (side_lengths(found.quads).min(1) * scale >= 2)]

    found = find(maps := run_tiled(runtime, pixels), rotated=False)
    if may_rotate and _is_mostly_sideways(found):
        sideways = run_tiled(runtime, cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE))
        level = find(sideways, rotated=True)
        favour = 1 if level.angles is None else LEVEL_FAVOUR
        if favour * _sureness(level, threshold) > _sureness(found, threshold):
            found = level
    return Pass(scale, found, text_scores(maps))


def text_scores(maps: Maps) -> Array:
    """Each cell's chance of lying in the core of a word or a line."""
    scores = maps["score"][..., 0]
    return np.maximum(scores, maps["line_score"][..., 0]) if "line_score" in maps else scores


def merged(found: Detections, more: Detections) -> Detections:
    """The boxes of two passes, whose lines stay apart."""
    if found.line_ids is not None and more.line_ids is not None:
        more = replace(more, line_ids=more.line_ids + found.line_ids.max(initial=-1) + 1)
    return found + more


def with_page_support(found: Detections) -> Detections:
    """Among many words, a doubtful box is more often a lone digit or a faint line than not."""
    if found.line_ids is None:
        return found
    support = float(np.interp((found.scores >= PAGE_SCORE).sum(), PAGE_WORDS, (0, PAGE_SUPPORT)))
    return replace(found, scores=found.scores + support * (1 - found.scores))


def without_doubles(found: Detections) -> Detections:
    """The pieces of a ribbon's broken core can each box the whole word. The surest is kept."""
    if found.line_ids is None:
        return found
    shapes, ranks = shapely.polygons(found.quads), found.scores.argsort().argsort()
    pairs = shapely.STRtree(shapes).query(shapes)
    pairs = pairs[:, ranks[pairs[0]] < ranks[pairs[1]]]  # few are left, and outlines are costly
    weaker, surer = (to_shapes(found[each].polygons) for each in pairs)
    shared = shapely.area(shapely.intersection(weaker, surer))
    is_double = shared > DOUBLE_IOU * (shapely.area(weaker) + shapely.area(surer) - shared)
    return found[np.bincount(pairs[0, is_double], minlength=len(found)) == 0]


def decode(maps: Maps, contract: Contract, threshold: float) -> Detections:
    """Every box, whatever its score. A low threshold also lets fainter cells make boxes."""
    core_threshold = min(threshold, contract.core_threshold)
    return Detections(**HEADS[contract.head].decode(maps, contract.stride, core_threshold))


def _sureness(found: Detections, threshold: float) -> float:
    return float((found.scores - threshold).clip(0).sum())


def _rotated_back(found: Detections, width: int) -> Detections:
    found = found.moved(lambda points: points[..., ::-1] * (-1, 1) + (width, 0))
    angles = None if found.angles is None else (found.angles + 90) % 360
    return replace(found, quads=np.roll(found.quads, 1, 1), angles=angles)


def _is_mostly_sideways(found: Detections) -> bool:
    widths, heights = side_lengths(found.quads).T
    return bool((heights > ELONGATED * widths).sum() > (widths > ELONGATED * heights).sum())
