"""Hard negatives: the places where a detector saw text that is not there."""

from collections.abc import Iterator

import shapely

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.labels import Dataset, Photo
from keras_textdet.datasets.photo_cache import PhotoCache
from keras_textdet.detector import Detector
from keras_textdet.geometry.polygons import to_shapes


def false_alarms(
    detector: Detector, dataset: Dataset, cache: PhotoCache
) -> Iterator[tuple[Photo, Polygon]]:
    """Each box that touches no label, in the cache's pixels, with its photo."""
    for photo in dataset:
        pixels, regions = cache[photo]
        quads = detector(pixels).quads
        labels = to_shapes([region.polygon for region in regions])
        on_text = shapely.intersects(to_shapes(quads)[:, None], labels).any(1)
        yield from ((photo, quad) for quad in quads[~on_text])
