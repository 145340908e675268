"""Decoded photos, kept in memory because decoding costs more than all else in a crop."""

import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.datasets.labels import Photo, Region
from keras_textdet.media.warping import resize

GIGABYTE = 2**30


class PhotoCache:
    """Photos with their labels, shrunk to `max_side` as the detector would shrink them.

    Photos are drawn at random, so once `gigabytes` are full, evicting one would gain nothing.
    """

    def __init__(self, max_side: int = 1280, gigabytes: float = 3.0) -> None:
        self.max_side = max_side
        self._free_bytes = gigabytes * GIGABYTE
        self._kept: dict[Photo, tuple[Pixels, list[Region]]] = {}

    def __getitem__(self, photo: Photo) -> tuple[Pixels, list[Region]]:
        if photo in self._kept:
            return self._kept[photo]
        pixels, regions = photo.pixels(), list(photo.regions)
        size = np.array(pixels.shape[1::-1])
        if size.max() > self.max_side:
            smaller = np.ceil(size * self.max_side / size.max()).astype(int)
            pixels = resize(pixels, *smaller.tolist())
            regions = [region.moved(np.diag([*smaller / size, 1])) for region in regions]
        if pixels.nbytes <= self._free_bytes:
            self._free_bytes -= pixels.nbytes
            self._kept[photo] = pixels, regions
        return pixels, regions
