"""Training that starts easy and grows harder (Dasgupta, Das and Bhattacharya 2020)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.datasets.labels import Photo, Region
from keras_textdet.geometry.polygons import rectangle, side_vectors, tightest_rectangle
from keras_textdet.media.degradations import blur

EASY_HEIGHT = 32.0  # pixels
CROWD = 30  # words


@dataclass(frozen=True)
class Curriculum:
    """Each part rises evenly over `steps`, and then stays. It is a function of the step alone.

    Args:
        steps: How long it takes to reach full difficulty.
        blur: The largest Gaussian sigma at the end, in pixels.
        mask: The largest share of a word that is hidden at the end. Its label stays whole.
        easiest: The share of the photos, from the easiest, that it starts with. It ends with all.
        share: Of the crops that are blurred, and of those that are masked.
    """

    steps: int
    blur: float = 2.0
    mask: float = 0.4
    easiest: float = 0.3
    share: float = 0.3

    def __post_init__(self) -> None:
        shares = self.mask, self.easiest, self.share
        if self.steps < 1 or self.blur < 0 or not all(0 <= share <= 1 for share in shares):
            raise ValueError(f"expected steps above 0, and shares from 0 to 1; received {self}")

    def level(self, step: int) -> float:
        return min(step / self.steps, 1.0)

    def photos(self, step: int) -> float:
        """The share of the photos in use. It moves in tenths, so that cached photos stay in use."""
        return self.easiest + (1 - self.easiest) * math.floor(10 * self.level(step)) / 10

    def harden(
        self, pixels: Pixels, regions: Sequence[Region], step: int, rng: np.random.Generator
    ) -> Pixels:
        masked, blurred = rng.random(2) < self.share
        hidden, sigma = self.level(step) * rng.random(2) * (self.mask, self.blur)
        if masked and hidden:
            pixels = occlude(pixels, regions, hidden, rng)
        return blur(pixels, sigma) if blurred and sigma else pixels


def difficulty(photo: Photo) -> float:
    """Judged from the labels alone: small, illegible and crowded text is hard."""
    hardness = [
        1.0 if region.ignored else 1 - min(region.height / EASY_HEIGHT, 1)
        for region in photo.regions
    ]
    return float(np.mean(hardness)) + len(hardness) / CROWD if hardness else 0.5


def occlude(
    pixels: Pixels, regions: Sequence[Region], share: float, rng: np.random.Generator
) -> Pixels:
    """Hides a share of each word's length behind a plain bar, which also spills over its sides.

    As many bars fall on the background, so that a bar is no sign of text.
    """
    canvas = pixels.copy()
    for region in regions:
        quad = tightest_rectangle(region.polygon)
        along, across = sorted(side_vectors(quad), key=np.linalg.norm, reverse=True)
        bar = rectangle(-share / 2, -0.8, share / 2, 0.8) @ np.array([along, across])
        on_word = quad.mean(0) + along * (1 - share) * rng.uniform(-0.5, 0.5)
        for centre in (on_word, rng.random(2) * pixels.shape[1::-1]):
            corners = np.rint(bar + centre).astype(np.int32)
            cv2.fillConvexPoly(canvas, corners, rng.integers(0, 256, 3).tolist())
    return canvas
