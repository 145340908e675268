"""How the picture as a whole moved between two frames, and whether a cut lies between them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels
from keras_textdet.media.warping import resize

LONGEST_SIDE = 960
CUT_CORRELATION = 0.45
STILL = np.eye(2, 3, dtype=np.float32)
_LANDMARKS = np.stack(np.meshgrid(np.linspace(0.08, 0.92, 9), np.linspace(0.1, 0.9, 6)), -1)


class View(NamedTuple):
    """A frame in grey, small and smooth enough to follow things in. `size` is the frame's own."""

    grey: Array
    size: tuple[int, int]

    @classmethod
    def of(cls, pixels: Pixels) -> "View":
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        while max(grey.shape) > LONGEST_SIDE:
            grey = resize(grey, grey.shape[1] // 2, max(1, grey.shape[0] // 2))
        return cls(cv2.GaussianBlur(grey, (5, 5), 0.9), (pixels.shape[1], pixels.shape[0]))

    @property
    def zoom(self) -> Array:
        """From the frame's pixels to its own."""
        return np.divide(self.grey.shape[::-1], self.size, dtype=np.float32)


class Motion(NamedTuple):
    """`camera` moves most of the picture, and `scroll` what changed. Both are 2x3, on views."""

    camera: Array
    scroll: Array
    is_cut: bool

    def reversed(self) -> "Motion":
        camera, scroll = map(cv2.invertAffineTransform, (self.camera, self.scroll))
        return Motion(camera, scroll, self.is_cut)


NO_MOTION, CUT = Motion(STILL, STILL, is_cut=False), Motion(STILL, STILL, is_cut=True)


def find_motion(before: View, after: View) -> Motion:
    if before.size != after.size or min(after.grey.shape) < 32:
        return NO_MOTION if before.size == after.size else CUT
    height, width = after.grey.shape
    size = cv2.getOptimalDFTSize(width // 4) * 2, cv2.getOptimalDFTSize(height // 4) * 2
    old, new = (cv2.resize(view.grey, size) for view in (before, after))
    scroll = STILL.copy()
    scroll[:, 2] = _shift(old, new)
    camera = _camera(old, new, scroll)
    is_cut = all(_correlation(old, new, way) < CUT_CORRELATION for way in (camera, scroll, STILL))
    zoom = np.array([width / size[0], height / size[1], 1], np.float32)
    return Motion(camera * zoom[:2, None] / zoom, scroll * zoom[:2, None] / zoom, is_cut)


def follow_points(old: Array, new: Array, points: Array, guesses: Array) -> tuple[Array, Array]:
    """Where the points went, by optical flow, and which of them were found."""
    points, guesses = (np.array(each, np.float32, order="C") for each in (points, guesses))
    enough = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)
    moved, is_found, _ = cv2.calcOpticalFlowPyrLK(
        old, new, points, guesses, None, None, (15, 15), 2, enough, cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    return moved, is_found.ravel() > 0


def _shift(old: Array, new: Array) -> Sequence[float]:
    """By phase correlation, which lines of print do not fool. Still surroundings are left out."""
    changed = cv2.blur(cv2.absdiff(old, new), (15, 15))
    weights = np.minimum(changed, 4).astype(np.float32)
    details = [cv2.Laplacian(grey, cv2.CV_32F) * weights for grey in (old, new)]
    shift, strength = cv2.phaseCorrelate(*details)
    return shift if strength > 0.03 else (0, 0)


def _camera(old: Array, new: Array, scroll: Array) -> Array:
    points = (_LANDMARKS.reshape(-1, 2) * old.shape[::-1]).astype(np.float32)
    moved, is_found = follow_points(old, new, points, points + scroll[:, 2])
    if is_found.sum() < 6:
        return scroll
    camera, agree = cv2.estimateAffinePartial2D(
        points[is_found], moved[is_found], ransacReprojThreshold=0.5, maxIters=100
    )
    return scroll if camera is None or agree.sum() < 6 else camera.astype(np.float32)


def _correlation(old: Array, new: Array, way: Array) -> float:
    """Of what both show. Two blank pictures agree."""
    size = old.shape[::-1]
    shared = cv2.warpAffine(np.ones_like(old), way, size, flags=cv2.INTER_NEAREST)[::3, ::3] > 0
    if shared.mean() < 0.25:
        return 0
    moved = cv2.warpAffine(old, way, size, borderMode=cv2.BORDER_REPLICATE)
    (first, both), (_, second) = np.cov(moved[::3, ::3][shared], new[::3, ::3][shared]) + 4
    return float(both / np.sqrt(first * second))
