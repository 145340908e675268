"""Chooses the scales at which to run the network, and combines what the passes find.

Most pictures need one pass. Small text earns closer passes, and large text more distant ones.
"""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import shapely

from keras_textdet.arrays import Array, Quads
from keras_textdet.contract import Runtime
from keras_textdet.detections import Detections
from keras_textdet.geometry.lines import connected
from keras_textdet.geometry.polygons import overlapping_pairs, side_lengths
from keras_textdet.inference.mosaic import with_closer_details
from keras_textdet.inference.passes import (
    Pass,
    merged,
    run_pass,
    with_page_support,
    without_doubles,
)
from keras_textdet.inference.upright import right_way_up
from keras_textdet.media.pictures import Picture

# Sizes are thicknesses of words, in pixels as the network sees them.
SMALL_TEXT = 13
SMALL_TEXT_AT_FULL_SIZE = 18  # only a small picture is then enlarged, which costs little
TINY_TEXT = 7.5  # nothing is reported much thinner, so twice the scale would not be enough
LARGE_TEXT = 70
HINT_OF_LARGE_TEXT = 64
WIDELY_SPACED_TEXT = 50  # a pass cannot see across the spaces of anything thicker
FULL_PAGE = 100  # words

SMALLEST_FIRST_SCALE = 0.3  # any smaller, and a scan's text would leave no hint
MOST_FRAMES_ENLARGED = 4 / 3  # the area to which a small picture may grow
STEP_CLOSER, LONG_STEP_CLOSER = 2, 3
STEP_BACK, SHORT_STEP_BACK = 3, 2
THINNEST_PIECE = 0.3  # of a large word; anything thinner under its box is a word of its own
SAME_THICKNESS = 0.75  # the least ratio between two passes' boxes of one word
MOST_PIXELS = 64e6


def search(
    runtime: Runtime, picture: Picture, threshold: float, max_side: int | None
) -> Detections:
    """With a `max_side` there is exactly one pass, at that size or the picture's own."""
    longer, shorter = max(picture.size), min(picture.size)
    if max_side:
        only = run_pass(runtime, picture, threshold, min(1, max_side / longer), may_rotate=False)
        return _combine([only], threshold)

    run = partial(run_pass, runtime, picture, threshold)
    frame, fitting = runtime.contract.frame, runtime.contract.fitting_scale(picture.size)
    closest = np.clip(
        (MOST_FRAMES_ENLARGED * frame[0] * frame[1] / (longer * shorter)) ** 0.5, 1, 2
    )
    closest = min(closest, (MOST_PIXELS / (longer * shorter)) ** 0.5)

    passes = [run(max(fitting, SMALLEST_FIRST_SCALE))]
    while passes[0].scale < 0.8 * closest and _has_small_text(passes[0]):
        step = LONG_STEP_CLOSER if _has_many_under(TINY_TEXT, passes[0], FULL_PAGE) else STEP_CLOSER
        passes.insert(0, run(min(step * passes[0].scale, closest)))
    while passes[-1].scale > 1.5 * fitting or _may_have_large_text(passes[-1], shorter):
        step = SHORT_STEP_BACK if _has_large_text(passes[-1]) else STEP_BACK
        passes.append(run(passes[-1].scale / step))
    if runtime.contract.mosaic:
        passes[0] = with_closer_details(runtime, picture, threshold, passes[0])
    return _combine(passes, threshold)


def _has_small_text(seen: Pass) -> bool:
    return _has_many_under(SMALL_TEXT if seen.scale < 1 else SMALL_TEXT_AT_FULL_SIZE, seen)


def _has_many_under(thickness: float, seen: Pass, fewest: int = 3) -> bool:
    thinner = seen.thicknesses < thickness
    return bool(thinner.sum() >= max(fewest, 0.25 * len(thinner)))


def _may_have_large_text(seen: Pass, shorter_side: int) -> bool:
    if shorter_side * seen.scale < 1.5 * LARGE_TEXT:
        return False
    return not len(seen.found) or _has_large_text(seen)


def _has_large_text(seen: Pass) -> bool:
    return bool((seen.thicknesses >= HINT_OF_LARGE_TEXT).any())


def _combine(passes: list[Pass], threshold: float) -> Detections:
    """From close to distant: a large word replaces the pieces that closer passes made of it."""
    found = with_page_support(passes[0].found)
    found = found[found.scores >= threshold]
    for closer, seen in pairwise(passes):
        thicknesses = seen.thicknesses * closer.scale / seen.scale
        is_sure = seen.found.scores >= threshold
        if len(large := seen.found[is_sure & (thicknesses >= LARGE_TEXT)]):
            found = merged(found[_covered(found.quads, large.quads) < 0.5], large)
        found = _with_lines_of(seen.found[is_sure & (thicknesses >= WIDELY_SPACED_TEXT)], found)
    return right_way_up(without_doubles(found))


def _with_lines_of(distant: Detections, found: Detections) -> Detections:
    """Joins the lines whose words a distant pass saw as one line."""
    if found.line_ids is None or distant.line_ids is None or not (len(found) and len(distant)):
        return found
    shapes, distant_shapes = shapely.polygons(found.quads), shapely.polygons(distant.quads)
    near, far, shared = overlapping_pairs(shapes, distant_shapes)
    areas = np.minimum(shapely.area(shapes[near]), shapely.area(distant_shapes[far]))
    ratios = side_lengths(found.quads[near]).min(1) / side_lengths(distant.quads[far]).min(1)
    is_same = (shared > areas / 2) & (np.minimum(ratios, 1 / ratios) >= SAME_THICKNESS)
    distant_ids = distant.line_ids + found.line_ids.max() + 1
    links = np.array([found.line_ids[near], distant_ids[far]])[:, is_same]
    return replace(found, line_ids=connected(distant_ids.max() + 1, links)[found.line_ids])


def _covered(quads: Quads, covers: Quads) -> Array:
    """The share of each quad that lies under those `covers` of which it could be a piece."""
    thicknesses, cover_thicknesses = side_lengths(quads).min(1), side_lengths(covers).min(1)
    shapes, cover_shapes = shapely.polygons(quads), shapely.polygons(covers)
    quad, cover, shared = overlapping_pairs(shapes, cover_shapes)
    could_be_piece = thicknesses[quad] >= THINNEST_PIECE * cover_thicknesses[cover]
    quad, cover = quad[could_be_piece], cover[could_be_piece]
    areas = np.bincount(quad, shared[could_be_piece], len(quads))
    for index in np.flatnonzero(np.bincount(quad) > 1):  # its covers may overlap each other
        union = shapely.union_all(cover_shapes[cover[quad == index]])
        areas[index] = shapes[index].intersection(union).area
    return areas / shapely.area(shapes)
