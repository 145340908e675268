"""A sheet of training crops with their labels, to look at before a run."""

from collections.abc import Sequence

import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.datasets import Dataset
from keras_textdet.errors import PictureError
from keras_textdet.geometry.polygons import enclosing_quad
from keras_textdet.media.degradations import degrade
from keras_textdet.media.drawing import outline
from keras_textdet.sampling.sources import Draw, Photos

ROWS, COLUMNS, SIDE = 4, 6, 256


def sample_sheet(datasets: Sequence[Dataset]) -> Pixels:
    """The text to be learned is outlined. The tile of a photo that cannot be read stays black."""
    sources, rng = [Photos(dataset) for dataset in datasets], np.random.default_rng(0)
    tiles = np.zeros((ROWS * COLUMNS, SIDE, SIDE, 3), np.uint8)
    for index in range(len(tiles)):
        source = sources[index % len(sources)]
        unit = source.dataset.unit
        try:
            pixels, labels = source.crop(Draw(SIDE, (unit,), rng, SIDE * index))
        except PictureError:
            continue
        quads = [enclosing_quad(region.polygon) for region in labels[unit] if not region.ignored]
        tiles[index] = outline(degrade(pixels, rng), np.reshape(quads, (-1, 4, 2)))
    return np.vstack([np.hstack(list(row)) for row in np.split(tiles, ROWS)])
