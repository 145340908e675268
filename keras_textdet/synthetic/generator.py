"""Whole scenes: which sheets go on which background, and how they are posed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.datasets.labels import Dataset
from keras_textdet.datasets.photo_cache import PhotoCache
from keras_textdet.geometry.polygons import rectangle, transform
from keras_textdet.media.degradations import photograph
from keras_textdet.media.warping import warp
from keras_textdet.synthetic import clutter, documents, signs
from keras_textdet.synthetic.bending import bent
from keras_textdet.synthetic.fonts import Fonts
from keras_textdet.synthetic.scene import Scene
from keras_textdet.synthetic.sheet import Sheet

TEXTLESS_SHARE = 0.06
PHOTO_SHARE = 0.8  # of backgrounds, when there are photos to use


@dataclass(frozen=True)
class SceneGenerator:
    """Scenes of `size` (width, height). `document_share` of them are pages, receipts or screens.

    `bent_share` of the signs follow an arc, and their labels then have more than four corners.
    """

    size: tuple[int, int] = (1280, 720)
    document_share: float = 0.25
    fonts: Fonts = field(default_factory=Fonts)
    backgrounds: Sequence[Dataset] = ()
    photos: PhotoCache = field(default_factory=PhotoCache)
    bent_share: float = 0.0

    def __call__(self, seed: int, index: int) -> Scene:
        """The same numbers give the same scene, given the same fonts and libraries."""
        scene = self.compose(Random(f"{seed}/{index}"))
        scene.pixels = photograph(scene.pixels, np.random.default_rng([seed, index]))
        return scene

    def compose(self, rng: Random) -> Scene:
        """A scene before the camera has blurred and compressed it."""
        if rng.random() < self.document_share:
            return self._document(rng)
        scene = self._background(rng)
        crowding = max(1.0, math.sqrt(scene.width * scene.height) / 500)
        for _ in range(round(rng.uniform(0, 3) * crowding)):
            decoy = rng.choice(clutter.DECOYS)(round(7 * 6 ** rng.random()), rng)
            if rng.random() < 0.5:
                decoy.weather(rng)
            scene.lay(decoy, _pose(decoy, self._spot(rng), self.size, rng))
        if rng.random() < TEXTLESS_SHARE:
            return scene
        if rng.random() < 0.12:
            self._add_subtitle(scene, rng)
        # The largest go first, while there is room for them.
        count = round(rng.uniform(3, 9) * crowding)
        for share in sorted((rng.random() ** 2.2 for _ in range(count)), reverse=True):
            largest = max(0.68 * min(self.size), signs.SMALLEST_SIZE)  # capitals of half the frame
            size = round(signs.SMALLEST_SIZE * (largest / signs.SMALLEST_SIZE) ** share)
            self._add_sign(scene, size, rng)
        return scene

    def _background(self, rng: Random) -> Scene:
        if not self.backgrounds or rng.random() > PHOTO_SHARE:
            return Scene(clutter.backdrop(*self.size, rng))
        dataset = rng.choice(self.backgrounds)
        pixels, regions = self.photos[rng.choice(dataset.photos)]
        photo_size = np.array(pixels.shape[1::-1])
        zoom = max(1, *self.size / photo_size) * rng.uniform(1, 1.4)
        x, y = (self.size - zoom * photo_size) * (rng.random(), rng.random())
        matrix = np.array([[zoom, 0, x], [0, zoom, y], [0, 0, 1]])
        moved = [region.moved(matrix) for region in regions]
        return Scene(warp(pixels, matrix, self.size), moved, dataset.unit)

    def _spot(self, rng: Random) -> tuple[float, float]:
        return rng.random() * self.size[0], rng.random() * self.size[1]

    def _add_sign(self, scene: Scene, size: int, rng: Random) -> None:
        make = rng.choices((signs.sign, signs.banner, signs.plate), (10, 1, 1))[0]
        spot = self._spot(rng)
        sheet = make(self.fonts, size, round(0.85 * scene.width), scene.colour_at(*spot), rng)
        if rng.random() < self.bent_share:
            sheet = bent(sheet, rng.choice((1, 1, -1)) * rng.uniform(0.3, 3.0))
        for _ in range(4):
            if scene.lay(sheet, _pose(sheet, spot, self.size, rng)):
                return
            spot = self._spot(rng)

    def _add_subtitle(self, scene: Scene, rng: Random) -> None:
        size = round(scene.height * rng.uniform(0.035, 0.07))
        sheet = signs.subtitle(self.fonts, size, round(0.8 * scene.width), rng)
        width, height = sheet.image.size
        x, y = (scene.width - width) // 2, round(0.96 * scene.height) - height
        scene.lay(sheet, np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]]))

    def _document(self, rng: Random) -> Scene:
        make = rng.choices((documents.page, documents.receipt, documents.screen), (2, 1, 1))[0]
        sheet = make(self.fonts, *self.size, rng)
        scene = Scene(clutter.backdrop(*self.size, rng))
        if make is documents.screen or (make is documents.page and rng.random() < 0.5):
            scene.lay(sheet, np.eye(3))
        else:
            scene.lay(sheet, _pose(sheet, (scene.width / 2, scene.height / 2), self.size, rng))
        return scene


def _pose(sheet: Sheet, spot: tuple[float, float], frame: tuple[int, int], rng: Random) -> Array:
    """A homography that turns and tilts a sheet near `spot`, inside the frame if it fits."""
    width, height = sheet.image.size
    corners = rectangle(-width / 2, -height / 2, width / 2, height / 2)
    degrees = rng.choices(
        (0, rng.gauss(0, 7), rng.uniform(0, 360), rng.choice((90, 180, 270))), (3, 5, 1.3, 0.7)
    )[0]
    tilt = np.eye(3)
    if degrees:
        tilt[0, :2] = rng.uniform(0.75, 1.15), rng.gauss(0, 0.08)
        tilt[2, :2] = rng.uniform(-0.3, 0.3) / width, rng.uniform(-0.15, 0.15) / max(width, height)
    turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])
    posed = transform(corners, turn @ tilt)
    least, most = -posed.min(0), frame - posed.max(0)
    centre = np.where(least < most, np.clip(spot, least, most), (least + most) / 2)
    return cv2.getPerspectiveTransform(corners - corners[0], (posed + centre).astype(np.float32))
