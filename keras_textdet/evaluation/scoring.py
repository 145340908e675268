"""A protocol applied to a whole data set."""

from collections.abc import Iterable, Iterator, Sequence

from keras_textdet.arrays import Polygon, Quads
from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Dataset, Photo, ignored_mask
from keras_textdet.detections import Detections
from keras_textdet.detector import Detector
from keras_textdet.evaluation.counts import Counts
from keras_textdet.evaluation.matching import Verdict
from keras_textdet.evaluation.protocols import PROTOCOLS
from keras_textdet.geometry.polygons import to_shapes
from keras_textdet.media.pictures import PictureSource

Outlines = Quads | Sequence[Polygon]


def predict(detector: Detector, dataset: Dataset) -> Iterator[Outlines]:
    """Each photo's boxes as the set is labelled: words or lines, and quads or polygons."""
    curved = dataset.has_polygons
    return (find(detector, photo.pixels(), dataset.unit, curved) for photo in dataset)


def find(detector: Detector, picture: PictureSource, unit: Unit, curved: bool = False) -> Outlines:
    found = detector(picture)
    joins = unit == "line" and detector.contract.unit == "word"
    return outlines(found.lines() if joins else found, curved)


def outlines(found: Detections, curved: bool) -> Outlines:
    """The array of quads, unless `curved` asks for polygons and there are any."""
    return found.polygons if curved and found.curves is not None else found.quads


def judge(photo: Photo, polygons: Outlines, protocol: str) -> Verdict:
    if protocol not in PROTOCOLS:
        raise ValueError(f"protocol must be one of {list(PROTOCOLS)}; received {protocol!r}")
    labels = to_shapes([region.polygon for region in photo.regions])
    ignored = ignored_mask(photo.regions)
    return PROTOCOLS[protocol](to_shapes(polygons), labels[~ignored], labels[ignored])


def score(
    photos: Iterable[Photo], predictions: Iterable[Outlines], protocol: str = "iou"
) -> Counts:
    """The total over photos, each paired with the polygons predicted for it."""
    pairs = zip(photos, predictions, strict=True)
    return sum((judge(photo, polygons, protocol).counts for photo, polygons in pairs), Counts())
