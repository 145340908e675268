"""Signs that follow an arc, as over a door or round a badge."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from keras_textdet.arrays import Array, Polygon
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.synthetic.sheet import Sheet

POINTS_ON_A_SIDE = 7
LEAST_RADIUS = 1.5  # in heights of the sheet, so that its inner edge is not crushed


def bent(sheet: Sheet, radians: float) -> Sheet:
    """The sheet along an arc of up to that angle: an arch if it is positive, or else a bowl."""
    width, height = sheet.image.size
    sign, radius = np.sign(radians), max(width / abs(radians), LEAST_RADIUS * height)

    def on_arc(box: Polygon, count: int = POINTS_ON_A_SIDE) -> Array:
        sides = [np.linspace(box[start], box[start + 1], count) for start in (0, 2)]
        x, y = (np.concatenate(sides) - (width / 2, height / 2)).T
        reach, angle = radius - sign * y, x / radius
        return np.stack([reach * np.sin(angle), -sign * reach * np.cos(angle)], -1)

    outline = on_arc(rectangle(0, 0, width, height), 65)
    corner = outline.min(0)
    arc_width, arc_height = np.ceil(outline.max(0) - corner)
    arc = Sheet(arc_width, arc_height, sheet.ground)
    columns, rows = (np.arange(side) + 0.5 for side in arc.image.size)
    x, y = columns + corner[0], rows[:, None] + corner[1]
    along = radius * np.arctan2(x, -sign * y) + (width - 1) / 2
    across = sign * (radius - np.hypot(x, y)) + (height - 1) / 2
    along, across = along.astype(np.float32), across.astype(np.float32)
    pixels = cv2.remap(np.asarray(sheet.image), along, across, cv2.INTER_LINEAR)
    arc.image.paste(Image.fromarray(pixels))
    arc.words, arc.lines = (
        [replace(r, polygon=(on_arc(r.polygon) - corner).astype(np.float32)) for r in regions]
        for regions in (sheet.words, sheet.lines)
    )
    arc.bare_inks = sheet.bare_inks
    return arc
