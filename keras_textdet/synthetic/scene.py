"""A picture under construction: sheets are laid on it, and their labels follow."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Pixels
from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Region, as_ignored
from keras_textdet.geometry.polygons import rectangle, to_shapes, transform
from keras_textdet.media.degradations import Augment, photograph
from keras_textdet.media.warping import warp
from keras_textdet.synthetic.colours import FAINTEST_CONTRAST, Colour, brightness
from keras_textdet.synthetic.sheet import LABEL_MARGIN, Sheet

LEAST_VISIBLE_SHARE = 0.97  # text that the frame cuts more than this is don't-care
TRIES = 10  # other spots, for a sheet whose first is taken


class Scene:
    """`regions` label the background's own text by `unit`; for the other unit it is don't-care."""

    def __init__(self, pixels: Pixels, regions: Sequence[Region] = (), unit: Unit = "word") -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]
        self.kind = ""
        self.camera: Augment = photograph  # or the scanner or screen that is to capture it
        framed = self._framed(regions, np.eye(3))
        self.labels: dict[Unit, list[Region]] = {"word": framed, "line": as_ignored(framed)}
        if unit == "line":
            self.labels = {"word": as_ignored(framed), "line": framed}
        self._taken = list(to_shapes([region.polygon for region in framed]))

    def colour_at(self, x: float, y: float) -> Colour:
        column, row = int(x), int(y)
        patch = self.pixels[max(row - 16, 0) : row + 16, max(column - 32, 0) : column + 32]
        return tuple(round(channel) for channel in cv2.mean(patch)[:3])

    def place(self, sheet: Sheet, spot: tuple[float, float], degrees: float, rng: Random) -> bool:
        """Lays a rotated sheet at `spot` or, failing that, where it hides no text and can be read.

        It stays inside the frame if it fits. Beyond a scanner's skew, it is seen in perspective.
        """
        width, height, frame = sheet.width, sheet.height, np.array((self.width, self.height))
        tilt = np.eye(3)
        if abs((degrees + 45) % 90 - 45) > 1.5:
            tilt[0, :2] = rng.uniform(0.75, 1.1), rng.gauss(0, 0.08)
            tilt[2, :2] = rng.uniform(-0.3, 0.3) / width, rng.gauss(0, 0.08) / max(width, height)
        rotation = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])
        matrix = rotation @ tilt @ _shift(-width / 2, -height / 2)
        posed = transform(rectangle(0, 0, width, height), matrix)
        least, most = -posed.min(0), frame - posed.max(0)
        spots = np.array([spot, *(frame * (rng.random(), rng.random()) for _ in range(TRIES))])
        spots = np.where(least < most, np.clip(spots, least, most), (least + most) / 2)
        spots = np.rint(spots + posed[0]) - posed[0]  # whole pixels keep level print sharp
        footprints = shapely.polygons(posed + spots[:, None])
        free = ~shapely.intersects(footprints[:, None], self._taken).any(1)
        for index in np.flatnonzero(free)[:4]:
            if self.lay(sheet, _shift(*spots[index]) @ matrix):
                self._taken += [footprints[index]] if sheet.words else []
                return True
        return False

    def lay(self, sheet: Sheet, matrix: Array) -> bool:
        """Lays a sheet through a homography, unless it would be unreadable."""
        corners = transform(rectangle(0, 0, *sheet.image.size), matrix)
        left, top = np.floor(corners.min(0)).clip(0).astype(int)
        right, bottom = np.minimum(np.ceil(corners.max(0)), (self.width, self.height)).astype(int)
        words, patch = self._framed(sheet.words, matrix), self.pixels[top:bottom, left:right]
        if sheet.bare_inks and not self._readable(sheet.bare_inks, words):
            return False
        # Pasting on a transparent sheet leaves its colours multiplied by alpha, as warping needs.
        layer = warp(np.asarray(sheet.image), _shift(-left, -top) @ matrix, patch.shape[1::-1])
        clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(layer, 3)), cv2.COLOR_GRAY2RGB)
        behind = cv2.multiply(patch, clear, scale=1 / 255)
        patch[:] = cv2.add(behind, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB))
        self.labels["word"] += words
        self.labels["line"] += self._framed(sheet.lines, matrix)
        return True

    def _readable(self, inks: list[Colour], words: list[Region]) -> bool:
        """Whether every ink stands out from nine tenths of what lies behind each word."""
        levels = np.array([brightness(ink) for ink in set(inks)])
        for word in words:
            x, y, width, height = cv2.boundingRect(word.polygon.clip(0))
            step = 1 + min(width, height) // 8
            behind = self.pixels[y : y + height : step, x : x + width : step].reshape(-1, 3)
            contrast = abs(brightness(tuple(behind.T)) - levels[:, None])
            if len(behind) and (contrast >= FAINTEST_CONTRAST).mean(1).min() < 0.9:
                return False
        return True

    def _framed(self, regions: Sequence[Region], matrix: Array) -> list[Region]:
        """The regions moved, less those outside the frame."""
        if not regions:
            return []
        starts = np.cumsum([0] + [len(region.polygon) for region in regions])
        points = transform(np.concatenate([region.polygon for region in regions]), matrix)
        least, most = -LABEL_MARGIN, np.add((self.width, self.height), LABEL_MARGIN)
        cut = np.logical_or.reduceat(((points < least) | (points > most)).any(1), starts[:-1])
        framed = []
        for r, start, end, is_cut in zip(regions, starts, starts[1:], cut, strict=False):
            region = Region(points[start:end], r.text, r.ignored, r.script, r.origin, r.directed)
            if is_cut:
                (shape,) = to_shapes([region.polygon])
                if not (visible := shapely.clip_by_rect(shape, least, least, *most).area):
                    continue
                if visible < LEAST_VISIBLE_SHARE * shape.area:
                    region = replace(region, ignored=True)
            framed.append(region)
        return framed


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)
