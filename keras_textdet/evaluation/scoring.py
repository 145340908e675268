"""A protocol applied to a whole data set."""

from collections.abc import Iterable, Iterator, Sequence

from keras_textdet.arrays import Polygon, Quads
from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Dataset, Photo, ignored_mask
from keras_textdet.detector import Detector
from keras_textdet.evaluation.counts import Counts
from keras_textdet.evaluation.matching import Verdict
from keras_textdet.evaluation.protocols import PROTOCOLS
from keras_textdet.geometry.polygons import to_shapes
from keras_textdet.media.pictures import PictureSource


def predict(detector: Detector, dataset: Dataset) -> Iterator[Quads]:
    """The quads for each photo. Words are joined for a set that is labelled by line."""
    return (find(detector, photo.pixels(), dataset.unit) for photo in dataset)


def find(detector: Detector, picture: PictureSource, unit: Unit) -> Quads:
    found = detector(picture)
    return (found.lines() if unit == "line" and detector.contract.unit == "word" else found).quads


def judge(photo: Photo, polygons: Quads | Sequence[Polygon], protocol: str) -> Verdict:
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol must be one of {list(PROTOCOLS)}; received {protocol!r}")
    labels = to_shapes([region.polygon for region in photo.regions])
    ignored = ignored_mask(photo.regions)
    return PROTOCOLS[protocol](to_shapes(polygons), labels[~ignored], labels[ignored])


def score(
    photos: Iterable[Photo], predictions: Iterable[Quads | Sequence[Polygon]], protocol: str = "iou"
) -> Counts:
    """The total over photos, each paired with the polygons predicted for it."""
    pairs = zip(photos, predictions, strict=True)
    return sum((judge(photo, polygons, protocol).counts for photo, polygons in pairs), Counts())
