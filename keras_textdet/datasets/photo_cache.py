"""Decoded photos, kept in memory because decoding costs more than all else in a crop."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from keras_textdet.arrays import Pixels
from keras_textdet.datasets.labels import Dataset, Photo, Region

GIGABYTE = 2**30
USUAL_ASPECT = 4 / 3


class PhotoCache:
    """The photos last used and their labels, shrunk to `max_side` as the detector would.

    `gigabytes` hold `capacity` photos of the usual shape; square ones take a third more.
    """

    def __init__(self, max_side: int = 1280, gigabytes: float = 2.0) -> None:
        self.max_side = max_side
        self.capacity = int(gigabytes * GIGABYTE / (3 * max_side**2 / USUAL_ASPECT))
        self._shrunk = lru_cache(self.capacity)(lambda photo: photo.shrunk(max_side))
        self._expected: set[Photo] = set()

    def expect(self, dataset: Dataset) -> None:
        self._expected.update(dataset)

    @property
    def overflows(self) -> bool:
        """Whether photos drawn freely from those expected would have to be decoded again."""
        return len(self._expected) > self.capacity

    def preload(self, dataset: Dataset) -> Sequence[Photo]:
        """Decodes as many of the photos as fit, on every core, and gives those."""
        photos = dataset.photos[: self.capacity]
        with ThreadPoolExecutor() as threads:
            list(threads.map(self._shrunk, photos))
        return photos

    def __getitem__(self, photo: Photo) -> tuple[Pixels, list[Region]]:
        return self._shrunk(photo)
