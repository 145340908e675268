"""The range that int8 should give each tensor."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from keras_textdet.arrays import Array

Name = TypeVar("Name", bound=Hashable)
OUTLIER_SHARE = 1e-4
FEWEST_CHANNELS = 16  # pixels and a head's maps keep their whole range
SAMPLING_STEP = 7


def usual_ranges(features: Iterable[tuple[Name, Array]], channel_axis: int) -> dict[Name, Array]:
    """The least and the most of each, but for its outliers. Give every tensor for every picture.

    In a ResNet a few values are ten times the rest, which would be left with a handful of levels.
    """
    ends: dict[Name, list[float]] = {}
    for name, values in features:
        if values.ndim == 4 and values.shape[channel_axis] >= FEWEST_CHANNELS:
            sample = values.ravel()[::SAMPLING_STEP]
            values = np.quantile(sample, (OUTLIER_SHARE, 1 - OUTLIER_SHARE))
        ends.setdefault(name, []).extend((values.min(), values.max()))
    return {name: np.array([min(each), max(each)], np.float32) for name, each in ends.items()}
