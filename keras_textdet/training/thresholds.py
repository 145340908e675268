"""Choosing a model's threshold on validation photos."""

from collections.abc import Sequence
from statistics import fmean

from keras_textdet.datasets.labels import Dataset
from keras_textdet.detector import Detector
from keras_textdet.evaluation import score
from keras_textdet.evaluation.sweeps import THRESHOLDS, sweep_model

# F that a threshold must gain for each unit that it moves: a few photos are easily overfitted.
RELUCTANCE = 0.05


def best_threshold(
    detector: Detector, datasets: Sequence[Dataset], candidates: Sequence[float] = THRESHOLDS
) -> tuple[float, list[float]]:
    """The threshold with the best mean F, and each set's F there."""
    scores: dict[float, list[float]] = {}
    for dataset in datasets:
        sweeps = list(sweep_model(detector, dataset, candidates))
        for threshold in sweeps[0]:
            f = score(dataset, [sweep[threshold] for sweep in sweeps]).f
            scores.setdefault(threshold, []).append(f)
    best = max(scores, key=lambda t: fmean(scores[t]) - RELUCTANCE * abs(t - detector.threshold))
    return best, scores[best]
