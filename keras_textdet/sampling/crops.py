"""Random crops of labelled pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.polygons import transform
from keras_textdet.media.warping import warp
from keras_textdet.sampling.units import ByUnit


@dataclass(frozen=True)
class Cropping:
    """How crops are drawn from one source. Each share is a probability."""

    scale: tuple[float, float] = (0.6, 1.7)
    stretch: float = 1.25
    degrees: float = 12.0
    turned_share: float = 0.04  # by any angle at all
    near_text_share: float = 0.75
    height: tuple[float, float] = (1.0, 1.0)  # a further scale, of the height alone
    sideways_share: float = 0.0  # by a right angle, besides those turned by any
    filled_share: float = 0.85  # kept inside the picture if it can be: blank margins teach little


def random_crop(
    pixels: Pixels,
    labels: ByUnit,
    size: int,
    cropping: Cropping,
    rng: np.random.Generator,
    focus: Polygon | None = None,
) -> tuple[Pixels, ByUnit]:
    """A square crop that shows `focus`, if given, and the labels in its own coordinates."""
    filled, (height, width) = rng.random() < cropping.filled_share, pixels.shape[:2]
    linear = _random_distortion(cropping, size / min(height, width) if filled else 0, rng)
    words = [region for regions in labels.values() for region in regions if not region.ignored]
    if focus is None and words and rng.random() < cropping.near_text_share:
        focus = words[rng.integers(len(words))].polygon
    if focus is not None:
        anchor = focus.mean(0)
        landing = rng.uniform(0.15, 0.85, 2) * size
    else:
        anchor = rng.uniform(0.05, 0.95, 2) * pixels.shape[1::-1]
        landing = np.full(2, size / 2)
    if filled:
        anchor, landing = _slid_inside(anchor, landing, linear, (width, height), size)
    matrix = np.eye(3)
    matrix[:2, :2], matrix[:2, 2] = linear, landing - linear @ anchor

    visible = {unit: _visible(regions, matrix, size) for unit, regions in labels.items()}
    return _warp(pixels, matrix, size, rng.integers(0, 256, 3).tolist()), visible


def _visible(regions: Sequence[Region], matrix: Array, size: int) -> list[Region]:
    """A page has hundreds of labels, so those out of sight are found all at once."""
    if not regions:
        return []
    points = transform(np.concatenate([region.polygon for region in regions]), matrix)
    starts = np.cumsum([0, *(len(region.polygon) for region in regions[:-1])])
    lows, highs = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    seen = np.flatnonzero((highs.min(1) > 0) & (lows.max(1) < size)).tolist()
    return [regions[index].moved(matrix) for index in seen]


def _slid_inside(
    anchor: Array, landing: Array, linear: Array, picture: tuple[int, int], size: int
) -> tuple[Array, Array]:
    """The crop's centre, in the picture and in itself, moved just enough to clear the edges."""
    inverse, middle = np.linalg.inv(linear), np.full(2, size / 2)
    reach = np.minimum(abs(inverse).max(1) * size / 2, np.divide(picture, 2))
    return np.clip(anchor + inverse @ (middle - landing), reach, picture - reach), middle


def _random_distortion(cropping: Cropping, least_scale: float, rng: np.random.Generator) -> Array:
    scale = np.exp(rng.uniform(*np.log([np.clip(least_scale, *cropping.scale), cropping.scale[1]])))
    stretch = cropping.stretch ** rng.uniform(-0.5, 0.5)
    degrees = rng.triangular(-1, 0, 1) * cropping.degrees
    if (luck := rng.random()) < cropping.turned_share:
        degrees += rng.choice([90, 180, 270, rng.uniform(0, 360)])
    elif luck < cropping.turned_share + cropping.sideways_share:
        degrees += rng.choice([90, 270])
    sides = [stretch, rng.uniform(*cropping.height) / stretch]
    return cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] * sides


def _warp(pixels: Pixels, matrix: Array, size: int, fill: list[int]) -> Pixels:
    # Warping skips pixels when it shrinks by much, so it warps larger and then averages.
    times = max(1, round(1 / np.sqrt(abs(np.linalg.det(matrix)))))
    larger = warp(pixels, np.diag([times, times, 1]) @ matrix, (size * times, size * times), fill)
    return cv2.resize(larger, (size, size), interpolation=cv2.INTER_AREA)
