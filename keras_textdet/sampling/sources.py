"""Where training crops come from: labelled photos, or scenes made on the fly."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from keras_textdet.arrays import Pixels, Polygon
from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Dataset, Photo
from keras_textdet.datasets.photo_cache import PhotoCache
from keras_textdet.detector import Detector
from keras_textdet.errors import LabelError
from keras_textdet.sampling.crops import Cropping, random_crop
from keras_textdet.sampling.curriculum import difficulty
from keras_textdet.sampling.mining import false_alarms
from keras_textdet.sampling.units import ByUnit, in_both_units, with_direction
from keras_textdet.synthetic import Scene, SceneGenerator

Crop = tuple[Pixels, ByUnit]
PHOTO_CROPPING = Cropping()
SCENE_CROPPING = Cropping(scale=(0.75, 1.3), degrees=3, turned_share=0, near_text_share=0.4)
POOL = 48
CROPS_PER_PICTURE = 8


class Draw(NamedTuple):
    """A request for one square crop, labelled by each of `units`.

    `serial` rises by about one with each crop drawn from a source. `easiest` is the share of its
    pictures that a curriculum allows.
    """

    size: int
    units: tuple[Unit, ...]
    rng: np.random.Generator
    serial: int = 0
    easiest: float = 1.0

    def pooled(self) -> int:
        """A picture's number, from a pool that is renewed one picture at a time.

        Drawing or decoding a picture costs many times more than a crop, so each serves several.
        """
        return self.serial // CROPS_PER_PICTURE + int(self.rng.integers(POOL))


class Source(Protocol):
    def crop(self, draw: Draw) -> Crop: ...


class Photos:
    """Crops of a data set's photos."""

    def __init__(
        self, dataset: Dataset, cropping: Cropping = PHOTO_CROPPING, cache: PhotoCache | None = None
    ) -> None:
        if not dataset:
            raise LabelError(f"{dataset.name}: no photos to train on")
        self.dataset, self.cropping, self._cache = dataset, cropping, cache or PhotoCache()
        self._cache.expect(dataset)
        self._in_both_units = lru_cache(self._cache.capacity)(
            lambda photo: in_both_units(self._cache[photo][1], dataset.unit)
        )

    def crop(self, draw: Draw) -> Crop:
        unit = self.dataset.unit
        if unit not in draw.units:
            raise LabelError(
                f"{self.dataset.name} is labelled by {unit}, but the model finds "
                f"{draw.units[0]}s; choose a model that finds {unit}s"
            )
        photo, focus = self._choose(draw)
        pixels, regions = self._cache[photo]
        labels = self._in_both_units(photo) if draw.units[1:] else {unit: regions}
        return random_crop(pixels, labels, draw.size, self.cropping, draw.rng, focus)

    def preload(self) -> None:
        for photo in self._cache.preload(self.dataset):
            self._in_both_units(photo)

    def _choose(self, draw: Draw) -> tuple[Photo, Polygon | None]:
        photos = self.dataset.photos if draw.easiest == 1 else self._easiest_first
        rng = np.random.default_rng(draw.pooled()) if self._cache.overflows else draw.rng
        return photos[int(rng.random() * draw.easiest * len(photos))], None

    @cached_property
    def _easiest_first(self) -> Sequence[Photo]:
        return sorted(self.dataset, key=difficulty)


class FalseAlarms(Photos):
    """Crops round the places where `detector` is wrong, which random crops seldom show.

    Give it a low threshold, so that near mistakes count too.
    """

    def __init__(
        self,
        dataset: Dataset,
        detector: Detector,
        cropping: Cropping = PHOTO_CROPPING,
        cache: PhotoCache | None = None,
    ) -> None:
        super().__init__(dataset, cropping, cache)
        self.alarms = list(false_alarms(detector, dataset, self._cache))

    def _choose(self, draw: Draw) -> tuple[Photo, Polygon | None]:
        if not self.alarms:
            return super()._choose(draw)
        return self.alarms[draw.rng.integers(len(self.alarms))]


class Scenes:
    """Crops of synthetic scenes."""

    def __init__(
        self, generator: SceneGenerator, seed: int = 0, cropping: Cropping = SCENE_CROPPING
    ) -> None:
        self.generator, self.cropping = generator, cropping
        self._scene = lru_cache(2 * POOL)(lambda index: _labelled(generator(seed, index)))

    def crop(self, draw: Draw) -> Crop:
        pixels, labels = self._scene(draw.pooled())
        labels = {unit: labels[unit] for unit in draw.units}
        return random_crop(pixels, labels, draw.size, self.cropping, draw.rng)

    def preload(self) -> None:
        for backgrounds in self.generator.backgrounds:
            self.generator.photos.preload(backgrounds)


def _labelled(scene: Scene) -> Crop:
    """The labels of a photo behind the scene have no direction yet."""
    return scene.pixels, {
        unit: list(map(with_direction, each)) for unit, each in scene.labels.items()
    }
