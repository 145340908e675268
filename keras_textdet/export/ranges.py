"""The range that int8 should give each feature map."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from keras_textdet.arrays import Array

Name = TypeVar("Name", bound=Hashable)
OUTLIER_SHARE = 1e-4
FEWEST_CHANNELS = 16  # pixels and a head's maps keep their whole range
SAMPLING_STEP = 7


def usual_ranges(features: Iterable[tuple[Name, Array]], channel_axis: int) -> dict[Name, Array]:
    """The least and the most of each, but for its outliers. Give every map for every picture.

    In a ResNet a few values are ten times the rest, which would be left with a handful of levels.
    """
    ends: dict[Name, list[Array]] = {}
    for name, values in features:
        if values.ndim == 4 and values.shape[channel_axis] >= FEWEST_CHANNELS:
            sample = values.ravel()[::SAMPLING_STEP]
            ends.setdefault(name, []).append(
                np.quantile(sample, (OUTLIER_SHARE, 1 - OUTLIER_SHARE))
            )
    return {name: np.array([np.min(each), np.max(each)], np.float32) for name, each in ends.items()}
