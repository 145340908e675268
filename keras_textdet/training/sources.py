"""Where training crops come from: labelled photos, or scenes made on the fly."""

from functools import lru_cache
from typing import Protocol

import numpy as np

from keras_textdet.arrays import Pixels, Polygon
from keras_textdet.datasets.labels import Dataset, Photo, Region, Unit
from keras_textdet.detector import Detector
from keras_textdet.errors import LabelError
from keras_textdet.training.crops import Cropping, random_crop
from keras_textdet.training.mining import false_alarms
from keras_textdet.training.photo_cache import PhotoCache
from keras_textdet.training.scenes import SceneGenerator

Crop = tuple[Pixels, list[Region]]
PHOTO_CROPPING = Cropping()
SCENE_CROPPING = Cropping(scale=(0.75, 1.3), degrees=3, turned_share=0, near_text_share=0.4)


class Source(Protocol):
    def crop(self, size: int, unit: Unit, serial: int, rng: np.random.Generator) -> Crop:
        """A square crop labelled by `unit`. `serial` rises by about one with each crop drawn."""
        ...


class Photos:
    """Crops of a data set's photos."""

    def __init__(
        self, dataset: Dataset, cropping: Cropping = PHOTO_CROPPING, cache: PhotoCache | None = None
    ) -> None:
        if not dataset:
            raise LabelError(f"{dataset.name}: no photos to train on")
        self.dataset, self.cropping, self._cache = dataset, cropping, cache or PhotoCache()

    def crop(self, size: int, unit: Unit, serial: int, rng: np.random.Generator) -> Crop:
        if unit != self.dataset.unit:
            raise LabelError(
                f"{self.dataset.name} is labelled by {self.dataset.unit}, but the model finds "
                f"{unit}s; leave it out, or use it as backgrounds for synthetic scenes"
            )
        photo, focus = self._choose(rng)
        return random_crop(*self._cache[photo], size, self.cropping, rng, focus)

    def _choose(self, rng: np.random.Generator) -> tuple[Photo, Polygon | None]:
        return self.dataset.photos[rng.integers(len(self.dataset))], None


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

    def _choose(self, rng: np.random.Generator) -> tuple[Photo, Polygon | None]:
        return self.alarms[rng.integers(len(self.alarms))] if self.alarms else super()._choose(rng)


class Scenes:
    """Crops of synthetic scenes, drawn from a pool that is renewed a scene at a time.

    A scene costs many times more than a crop, so each serves `crops_per_scene` of them.
    """

    POOL = 48

    def __init__(self, generator: SceneGenerator, seed: int = 0, crops_per_scene: int = 8) -> None:
        self._scene = lru_cache(2 * self.POOL)(lambda index: generator(seed, index))
        self._crops_per_scene = crops_per_scene

    def crop(self, size: int, unit: Unit, serial: int, rng: np.random.Generator) -> Crop:
        scene = self._scene(serial // self._crops_per_scene + int(rng.integers(self.POOL)))
        return random_crop(scene.pixels, scene.labels[unit], size, SCENE_CROPPING, rng)
