"""Boxes that are followed from frame to frame by their appearance, whether detected or not."""

import cv2
import numpy as np
import shapely

from keras_textdet.arrays import Array, Quads
from keras_textdet.geometry.polygons import side_lengths, side_vectors
from keras_textdet.inference.video.motion import STILL, Motion, View, follow_points

LEAST_LIKENESS = 0.55  # the correlation with its first appearance at which a box still shows
GOOD_LIKENESS, CLOSE_LIKENESS = 0.85, 0.95  # below them, it is searched for and nudged
LEAST_SHARE_INSIDE = 0.3  # with less of it in the frame, a box cannot be compared
CAMERA_PREFERENCE = 0.02
NOISE = 2.0  # a variance in grey levels, so that a blank patch is like nothing
LONGEST_STEP = 0.1  # seconds; frames that were dropped or held say nothing of what showed

COLUMNS, ROWS = 32, 6
_U, _V = np.meshgrid(np.linspace(0, 1, COLUMNS), np.linspace(0, 1, ROWS), indexing="ij")
_CORNER_WEIGHTS = np.stack([(1 - _U) * (1 - _V), _U * (1 - _V), _U * _V, (1 - _U) * _V])
_CORNER_WEIGHTS = _CORNER_WEIGHTS.reshape(4, -1).astype(np.float32)
_PATCH = np.dtype(
    [
        ("corners", np.float32, (4, 2)),  # in the view, with a long side first
        ("appearance", np.float32, COLUMNS * ROWS),
        ("step", np.float32, 2),
        ("is_overlay", bool),  # it stays where it is while the camera moves
        ("lost_for", np.float32),
        ("tag", np.int64),
    ]
)


class Patches:
    """Each has a `tag` for its owner's use. One that is lost for `memory` seconds is forgotten."""

    def __init__(self, memory: float) -> None:
        self._memory, self._all = memory, np.zeros(0, _PATCH)
        self._view = View(np.zeros((1, 1), np.uint8), (1, 1))

    @property
    def quads(self) -> Quads:
        return (self._all["corners"] + 0.5) / self._view.zoom

    @property
    def tags(self) -> Array:
        return self._all["tag"]

    @property
    def is_overlay(self) -> Array:
        return self._all["is_overlay"]

    @property
    def lost_for(self) -> Array:
        """The seconds since each last showed."""
        return self._all["lost_for"]

    def add(self, quads: Quads, tags: Array | int, heirs_of: Array | None = None) -> None:
        """Boxes in the latest view. Each may carry on the motion of a patch, given by its index."""
        if not len(quads):
            return
        new = np.zeros(len(quads), _PATCH)
        if heirs_of is not None:
            new[heirs_of >= 0] = self._all[heirs_of[heirs_of >= 0]]
        is_upright = np.less(*side_lengths(quads).T)[:, None, None]
        new["corners"] = np.where(is_upright, np.roll(quads, -1, 1), quads) * self._view.zoom - 0.5
        new["appearance"] = _sample(self._view.grey.astype(np.float32), new["corners"])
        new["lost_for"], new["tag"] = 0, tags
        self._all = np.concatenate([self._all, new])

    def remove(self, indices: Array | slice) -> None:
        self._all = np.delete(self._all, indices)

    def advance(self, view: View, motion: Motion, seconds: float) -> None:
        """Moves every patch into the next view, which may be the same one."""
        before, self._view = self._view, view
        is_lost = self.lost_for > 0
        if len(self._all) and view is not before:
            self._all["corners"] *= np.divide(view.grey.shape, before.grey.shape)[::-1]
            is_lost = self._move(before, motion)
        self._all["lost_for"] = is_lost * (self.lost_for + np.clip(seconds, 1e-3, LONGEST_STEP))
        if (is_forgotten := self.lost_for > self._memory).any():
            self.remove(is_forgotten)

    def worst_changes(self, parts: int = 8) -> Array:
        """The greatest change in any part of each one's length: 0 for none, and 2 for all new."""
        now = _sample(self._view.grey.astype(np.float32), self._all["corners"])
        old, new, _ = _standardised(self._all["appearance"], now)
        return np.square(old - new).reshape(len(now), parts, -1).mean(2).max(1)

    def _move(self, before: View, motion: Motion) -> Array:
        """Tries each way that a patch may have gone. Returns which are lost."""
        patches, grey = self._all, self._view.grey.astype(np.float32)
        corners, appearance = patches["corners"].copy(), patches["appearance"]
        ways = [corners @ way[:, :2].T + way[:, 2] for way in (motion.camera, STILL, motion.scroll)]
        expected = np.where(patches["is_overlay"][:, None, None], corners, ways[0])
        best = expected.copy()
        likeness, inside = _likeness(appearance, _sample(grey, best))
        is_comparable = inside >= LEAST_SHARE_INSIDE

        def attempt(which: Array, places: Array, lead: float = CAMERA_PREFERENCE) -> None:
            scores, shares = _likeness(appearance[which], _sample(grey, places))
            wins = (scores > likeness[which] + lead) & (shares >= LEAST_SHARE_INSIDE)
            best[which[wins]], likeness[which[wins]] = places[wins], scores[wins]

        for places in (*ways, corners + patches["step"][:, None]):
            is_elsewhere = np.abs(places - best).max((1, 2)) > 0.25
            if len(which := np.flatnonzero(is_elsewhere & (likeness < CLOSE_LIKENESS))):
                attempt(which, places[which])
        is_doubtful = (likeness < GOOD_LIKENESS) & (patches["lost_for"] == 0) & is_comparable
        if before.size == self._view.size and len(which := np.flatnonzero(is_doubtful)):
            centres = corners[which].mean(1)
            moved, _ = follow_points(before.grey, self._view.grey, centres, best[which].mean(1))
            attempt(which, corners[which] + (moved - centres)[:, None])
        is_near = (likeness > LEAST_LIKENESS / 2) & (likeness < CLOSE_LIKENESS)
        if len(which := np.flatnonzero(is_near & is_comparable)):
            attempt(which, _refined(grey, appearance[which], best[which]), lead=0.002)

        # A few letters at the frame's edge are easily mistaken, and so need a better likeness.
        shows = likeness >= np.where(is_comparable, LEAST_LIKENESS, GOOD_LIKENESS)
        patches["corners"] = np.where(shows[:, None, None], best, expected)
        steps, camera_steps = (patches["corners"] - corners).mean(1), (ways[0] - corners).mean(1)
        is_telling = shows & (np.abs(camera_steps).max(1) > 0.5)
        is_still = np.abs(steps).max(1) < np.abs(steps - camera_steps).max(1)
        patches["is_overlay"][is_telling] = is_still[is_telling]
        patches["step"][shows] = steps[shows]
        is_at_edge = ~is_comparable & (inside > 0) & (not motion.is_cut)
        return ~(shows | is_at_edge)


def extents_within(quads: Quads, others: Quads) -> tuple[Array, Array, Array, Array]:
    """For each pair that may touch: their indices, and the first's least and greatest corner.

    Those are measured along the other's sides, so that the other spans from -0.5 to 0.5.
    """
    boxes = [shapely.box(*each.min(1).T, *each.max(1).T) for each in (quads, others)]
    firsts, seconds = shapely.STRtree(boxes[1]).query(boxes[0])
    sides = side_vectors(others)
    rulers = (sides / np.square(sides).sum(2, keepdims=True).clip(1e-6)).swapaxes(1, 2)
    corners = (quads[firsts] - others.mean(1, keepdims=True)[seconds]) @ rulers[seconds]
    return firsts, seconds, corners.min(1), corners.max(1)


def _sample(grey: Array, corners: Array) -> Array:
    """The values on a grid over each box, with NaN where it is outside the frame."""
    xs, ys = (np.asarray(corners[..., axis], np.float32) @ _CORNER_WEIGHTS for axis in (0, 1))
    return cv2.remap(grey, xs, ys, cv2.INTER_LINEAR, borderValue=np.nan)


def _standardised(old: Array, new: Array) -> tuple[Array, Array, Array]:
    """Both with a mean of 0 and a variance near 1 where both are known, and the share that is."""
    is_known = np.isfinite(old + new)
    counts = is_known.sum(1, keepdims=True, dtype=np.float32)

    def standardise(values: Array) -> Array:
        values = np.where(is_known, values, 0)
        values = (values - values.sum(1, keepdims=True) / counts.clip(1)) * is_known
        variances = np.einsum("ij,ij->i", values, values)[:, None] / counts.clip(1)
        return values / np.sqrt(variances + NOISE)

    return standardise(old), standardise(new), counts[:, 0] / old.shape[1]


def _likeness(old: Array, new: Array) -> tuple[Array, Array]:
    """Their correlation, and the share of the grid on which it was measured."""
    old, new, shares = _standardised(old, new)
    return np.einsum("ij,ij->i", old, new) / (shares * old.shape[1]).clip(1), shares


def _refined(grey: Array, appearance: Array, corners: Array) -> Array:
    """One Gauss-Newton step towards the first appearance, so that errors do not add up."""
    here = _sample(grey, corners)
    slopes = np.stack([_sample(grey, corners + step) - here for step in np.eye(2) / 2], 1) * 2
    old, new, _ = _standardised(appearance, here)
    contrast = np.einsum("ij,ij->i", new, np.where(np.isfinite(here), here, 0)) / here.shape[1]
    slopes = np.where(np.isfinite(slopes), slopes, 0) / contrast.clip(1)[:, None, None]
    steps = np.linalg.solve(
        slopes @ slopes.swapaxes(1, 2) + np.eye(2), slopes @ (old - new)[..., None]
    )
    return corners + steps.clip(-1.5, 1.5).swapaxes(1, 2).astype(np.float32)
