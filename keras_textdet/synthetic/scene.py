"""A picture under construction: sheets are laid on it, and their labels follow."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Pixels
from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Region, as_ignored
from keras_textdet.geometry.polygons import rectangle, to_shapes, transform
from keras_textdet.media.warping import warp
from keras_textdet.synthetic.colours import FAINTEST_CONTRAST, Colour, brightness
from keras_textdet.synthetic.sheet import Sheet

LEAST_VISIBLE_SHARE = 0.97  # text that the frame cuts more than this is don't-care


class Scene:
    """`regions` label the background's own text by `unit`; for the other unit it is don't-care."""

    def __init__(self, pixels: Pixels, regions: Sequence[Region] = (), unit: Unit = "word") -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self.labels: dict[Unit, list[Region]] = {
            "word": as_ignored(regions),
            "line": as_ignored(regions),
        }
        self.labels[unit] = self._framed(regions)
        self._taken = list(to_shapes([region.polygon for region in regions]))

    def colour_at(self, x: float, y: float) -> Colour:
        column, row = int(x), int(y)
        patch = self.pixels[max(row - 16, 0) : row + 16, max(column - 32, 0) : column + 32]
        return tuple(round(channel) for channel in cv2.mean(patch)[:3])

    def lay(self, sheet: Sheet, matrix: Array) -> bool:
        """Lays a sheet through a homography, unless it would hide text or be unreadable."""
        corners = transform(rectangle(0, 0, *sheet.image.size), matrix)
        footprint = shapely.Polygon(corners)
        left, top = np.floor(corners.min(0)).clip(0).astype(int)
        right, bottom = np.minimum(np.ceil(corners.max(0)), (self.width, self.height)).astype(int)
        if right <= left or bottom <= top or shapely.intersects(footprint, self._taken).any():
            return False
        to_patch = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ matrix
        # Pasting on a transparent sheet leaves its colours multiplied by alpha, as warping needs.
        layer = warp(np.asarray(sheet.image), to_patch, (right - left, bottom - top))
        patch, alpha = self.pixels[top:bottom, left:right], layer[..., 3]
        if sheet.bare_inks and not _readable(sheet.bare_inks, patch[alpha > 127]):
            return False
        behind = cv2.multiply(patch, cv2.merge([255 - alpha] * 3), scale=1 / 255)
        patch[:] = cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB))
        self.labels["word"] += self._framed([word.moved(matrix) for word in sheet.words])
        self.labels["line"] += self._framed([line.moved(matrix) for line in sheet.lines])
        if sheet.words:
            self._taken.append(footprint)
        return True

    def _framed(self, regions: Sequence[Region]) -> list[Region]:
        shapes = to_shapes([region.polygon for region in regions])
        frame = shapely.box(0, 0, self.width, self.height)
        visible = shapely.area(shapely.intersection(shapes, frame))
        return [
            region if area >= LEAST_VISIBLE_SHARE * shape.area else replace(region, ignored=True)
            for region, shape, area in zip(regions, shapes, visible, strict=True)
            if area > 0
        ]


def _readable(inks: list[Colour], behind: Array) -> bool:
    contrast = abs(brightness(behind[::3])[:, None] - brightness(np.array(inks)))
    return bool(len(behind)) and (contrast >= FAINTEST_CONTRAST).mean(0).min() > 0.9
