"""Polygons to targets."""

import numpy as np

from keras_textdet.arrays import Array, Maps, Polygon
from keras_textdet.geometry.polygons import axes, enclosing_quad, tilt
from keras_textdet.heads.labels import Labels

CHANNELS = {"vertical": 2}
UPRIGHT_CHANNELS = {"horizontal": 2, "upright": 1}

UPRIGHT_ASPECT = 1.5  # a box any squarer is read as level
SHARED_ANGLES = np.radians([30, 60])  # between these, both pairs of distances describe a text


def encode(labels: Labels) -> Maps:
    """Targets for a model with either set of maps."""
    targets = labels.targets(CHANNELS | UPRIGHT_CHANNELS)
    for text in labels.cores:
        quad = enclosing_quad(text.polygon)
        angle = tilt(quad)
        width, height = np.ptp(quad @ axes(angle).T, axis=0)
        along, across = axes(angle)[::-1] if height > UPRIGHT_ASPECT * width else axes(angle)
        upright = np.interp(np.arccos(abs(along[0])), SHARED_ANGLES, [0, 1])
        targets["upright"][text.cells] = upright
        targets["vertical"][text.cells] = _log_distances(
            quad, text.centres, along if upright < 1 else across
        )
        targets["horizontal"][text.cells] = _log_distances(
            quad[:, ::-1], text.centres[:, ::-1], (along if upright > 0 else across)[::-1]
        )
    return targets


def _log_distances(quad: Polygon, points: Array, direction: Array) -> Array:
    """Straight up and down from each point, to the quad's two sides that follow `direction`."""
    sides = np.roll(quad, -1, 0) - quad
    alignment = abs(sides @ direction) / np.linalg.norm(sides, axis=1).clip(1e-3)
    chosen = slice(int(alignment[1::2].sum() > alignment[::2].sum()), None, 2)
    slopes = np.tan(np.arctan2(sides[chosen, 1], sides[chosen, 0])).clip(-4, 4)
    middles = quad[chosen] + sides[chosen] / 2
    heights = np.sort(middles[:, 1] + slopes * (points[:, :1] - middles[:, 0]))
    return np.log(((heights - points[:, 1:]) * (-1, 1)).clip(0.5))
