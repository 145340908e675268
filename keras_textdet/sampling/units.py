"""Labels for a model that learns words, lines and direction, from a set that has only one unit."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.lines import group_lines
from keras_textdet.geometry.polygons import tightest_rectangle
from keras_textdet.heads.ribbon.outlines import as_ribbon, chord

ByUnit = dict[Unit, list[Region]]
STEEPEST_LEVEL = np.tan(np.radians(40))


def with_direction(region: Region) -> Region:
    """Photos are upright, so text that is near level reads from the left. Steeper text may not."""
    if region.directed or region.ignored:
        return region
    ribbon = as_ribbon(region.polygon, is_one_character=len(region.text) == 1)
    run, rise = abs(chord(ribbon))
    return replace(region, polygon=ribbon, directed=bool(rise < STEEPEST_LEVEL * run))


def in_both_units(regions: Sequence[Region], unit: Unit) -> ByUnit:
    """What the labels settle about the other unit; the rest of their text is don't-care for it.

    So neither unit can drift from the other, and no guess is taught as truth.
    """
    known = [with_direction(region) for region in regions]
    if unit == "line":
        return {"word": [_as_word(line) for line in known], "line": known}
    quads = np.reshape([tightest_rectangle(word.polygon) for word in known], (-1, 4, 2))
    lines = [_as_line([known[word] for word in line]) for line in group_lines(quads)]
    return {"word": known, "line": lines}


def _as_word(line: Region) -> Region:
    return line if len(line.text.split()) == 1 else replace(line, ignored=True)


def _as_line(words: list[Region]) -> Region:
    if len(words) == 1:
        return words[0]
    hull = cv2.convexHull(np.concatenate([word.polygon for word in words], dtype=np.float32))
    return Region(hull[:, 0], ignored=True)
