"""Sheets that follow an arc or a wave, and their labels with them."""

import math
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from keras_textdet.arrays import Array, Polygon
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.synthetic.sheet import Sheet

LEAST_RADIUS = 1.2  # in heights of the sheet, so that its inner edge is not crushed
CHORD_ERROR = 0.4  # pixels between a curve and the straight pieces that stand for it


def bent(sheet: Sheet, radians: float) -> Sheet:
    """The sheet along an arc of up to that angle: an arch if it is positive, or else a bowl."""
    radius = max(sheet.width / abs(radians), LEAST_RADIUS * sheet.height)
    return on_circle(sheet, math.copysign(radius, radians))[0]


def on_circle(sheet: Sheet, radius: float) -> tuple[Sheet, Array]:
    """An arch, or a bowl for a negative radius, and its corner as seen from the centre."""
    sign, radius = math.copysign(1, radius), abs(radius)

    def on_arc(points: Array) -> Array:
        x, y = (points - (sheet.width / 2, sheet.height / 2)).T
        reach, angle = radius - sign * y, x / radius
        return np.stack([reach * np.sin(angle), -sign * reach * np.cos(angle)], -1)

    outline = on_arc(_divided(rectangle(0, 0, sheet.width, sheet.height), sheet.width / 64))
    corner = np.floor(outline.min(0))
    x, y = _grid(*np.ceil(outline.max(0) - corner))
    x, y = x + float(corner[0] + 0.5), y + float(corner[1] + 0.5)
    along = radius * np.arctan2(x, -sign * y) + (sheet.width - 1) / 2
    across = sign * (radius - np.sqrt(x * x + y * y)) + (sheet.height - 1) / 2
    return _remapped(sheet, along, across, lambda p: on_arc(p) - corner, radius), corner


def waved(sheet: Sheet, height: float, length: float, phase: float) -> Sheet:
    """The sheet as a flag or curled paper: it rises and falls by `height` over each `length`."""

    def fall(x: Array) -> Array:
        return height / 2 * (1 + np.sin(2 * math.pi * x / length + phase))

    def on_wave(points: Array) -> Array:
        return points + fall(points[:, :1]) * (0, 1)

    x, y = _grid(sheet.width, sheet.height + math.ceil(height))
    radius = length**2 / (2 * math.pi**2 * height)
    return _remapped(sheet, x + 0 * y, y - fall(x + 0.5), on_wave, radius)


def _grid(width: float, height: float) -> tuple[Array, Array]:
    return np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]


def _remapped(
    sheet: Sheet, x: Array, y: Array, move: Callable[[Array], Array], radius: float
) -> Sheet:
    """`x` and `y` say where each pixel comes from, and `move` where each point goes."""
    curved, step = Sheet(x.shape[1], x.shape[0], sheet.ground), math.sqrt(8 * CHORD_ERROR * radius)
    curved.image.paste(Image.fromarray(cv2.remap(np.asarray(sheet.image), x, y, cv2.INTER_LINEAR)))
    for ours, theirs in ((curved.words, sheet.words), (curved.lines, sheet.lines)):
        for region in theirs:
            polygon = move(_divided(region.polygon, step)).astype(np.float32)
            ours.append(Region(polygon, region.text, directed=True))
    curved.bare_inks = sheet.bare_inks
    return curved


def _divided(quad: Polygon, step: float) -> Array:
    """Points at most `step` apart along a level quad's top, and back along its bottom."""
    pieces = math.ceil(abs(quad[1, 0] - quad[0, 0]) / step)
    if len(quad) > 4 or pieces < 2:
        return quad
    shares = np.arange(pieces + 1)[:, None] / pieces
    return np.concatenate([quad[i] + shares * (quad[i + 1] - quad[i]) for i in (0, 2)])
