"""Polygons to targets."""

import numpy as np

from keras_textdet.arrays import Maps
from keras_textdet.geometry.polygons import axes, tilt
from keras_textdet.heads.labels import Labels

CHANNELS = {"distances": 4, "angle": 1}


def encode(labels: Labels) -> Maps:
    """Words are cut off at the picture's edges."""
    targets = labels.targets(CHANNELS)
    for core in labels.cores:
        angle = tilt(core.polygon)
        outline, points = core.visible @ axes(angle).T, core.centres @ axes(angle).T
        (left, top), (right, bottom) = (points - outline.min(0)).T, (outline.max(0) - points).T
        distances = np.stack([top, right, bottom, left], -1)
        targets["distances"][core.cells] = np.log(distances.clip(0.5))
        targets["angle"][core.cells] = angle
    return targets
