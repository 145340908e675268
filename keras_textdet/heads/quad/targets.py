"""Polygons to targets."""

import numpy as np

from keras_textdet.arrays import Maps, Polygon
from keras_textdet.geometry.polygons import axes, enclosing_quad, tilt
from keras_textdet.heads.labels import Labels

CHANNELS = {"corners": 8}
UNIT = 32.0  # keeps the network's outputs near 1


def encode(labels: Labels) -> Maps:
    """A cut word becomes a rectangle."""
    targets = labels.targets(CHANNELS)
    for core in labels.cores:
        is_whole = (core.polygon >= 0).all() and (core.polygon <= labels.shape[::-1]).all()
        quad = _clockwise(enclosing_quad(core.polygon if is_whole else core.visible))
        targets["corners"][core.cells] = (quad - core.centres[:, None]).reshape(-1, 8) / UNIT
    return targets


def _clockwise(quad: Polygon) -> Polygon:
    """The corners from the top left, whichever way the label ran."""
    x, y = ((quad - quad.mean(0)) @ axes(tilt(quad)).T).T
    return quad[np.argsort(np.arctan2(y, x))]
