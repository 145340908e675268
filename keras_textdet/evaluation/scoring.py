"""A protocol applied to a whole data set."""

from collections.abc import Iterable, Iterator, Sequence

from keras_textdet.arrays import Polygon, Quads
from keras_textdet.datasets.labels import Dataset, Photo, ignored_mask
from keras_textdet.detector import Detector
from keras_textdet.evaluation.counts import Counts
from keras_textdet.evaluation.protocols import PROTOCOLS
from keras_textdet.geometry.polygons import to_shapes


def predict(detector: Detector, dataset: Dataset) -> Iterator[Quads]:
    """The quads for each photo. Words are joined for a set that is labelled by line."""
    join = dataset.unit == "line" and detector.contract.unit == "word"
    for photo in dataset:
        found = detector(photo.pixels())
        yield (found.lines() if join else found).quads


def score(
    photos: Iterable[Photo], predictions: Iterable[Quads | Sequence[Polygon]], protocol: str = "iou"
) -> Counts:
    """The total over photos, each paired with the polygons predicted for it."""
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol must be one of {list(PROTOCOLS)}; received {protocol!r}")
    total = Counts()
    for photo, polygons in zip(photos, predictions, strict=True):
        labels = to_shapes([region.polygon for region in photo.regions])
        ignored = ignored_mask(photo.regions)
        total += PROTOCOLS[protocol](to_shapes(polygons), labels[~ignored], labels[ignored])
    return total
