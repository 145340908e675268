"""Each photo's detections at many thresholds."""

import copy
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.contract import Runtime
from keras_textdet.datasets.labels import Dataset
from keras_textdet.detections import Detections
from keras_textdet.detector import Detector
from keras_textdet.evaluation.scoring import Outlines, find, outlines
from keras_textdet.media.pictures import Picture

Sweep = dict[float, Outlines]  # one photo's boxes, by threshold
THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99)


def sweep_model(
    detector: Detector, dataset: Dataset, thresholds: Sequence[float] = THRESHOLDS
) -> Iterator[Sweep]:
    """The detector's own threshold is among those tried.

    A threshold also shapes the boxes, so the maps are decoded afresh for each, not filtered.
    """
    trial, curved = copy.copy(detector), dataset.has_polygons
    for photo in dataset:
        picture, sweep = Picture(photo.pixels()), {}
        trial._runtime = _Remembering(detector._runtime)
        for threshold in sorted({*thresholds, detector.threshold}):
            trial.threshold = threshold
            sweep[threshold] = find(trial, picture, dataset.unit, curved)
        yield sweep


def sweep_saved(predictions: Sequence[Detections], curved: bool = False) -> Iterator[Sweep]:
    """Thresholds are spread over the scores that there are. The lowest keeps every box."""
    scores = np.concatenate([found.scores for found in predictions])
    shares = np.linspace(0, 0.95, 20)
    steps = np.quantile(scores, shares, method="higher") if len(scores) else np.zeros(1)
    for found in predictions:
        yield {
            float(step): outlines(found[found.scores >= step], curved) for step in np.unique(steps)
        }


class _Remembering:
    """A runtime that runs its network once for the same pixels."""

    def __init__(self, runtime: Runtime) -> None:
        self.contract, self._runtime = runtime.contract, runtime
        self._maps: dict[tuple[tuple[int, ...], int], Maps] = {}

    def __call__(self, pixels: Pixels) -> Maps:
        key = pixels.shape, zlib.crc32(np.ascontiguousarray(pixels).data)
        if key not in self._maps:
            self._maps[key] = self._runtime(pixels)
        return self._maps[key]
