"""Numbers that words keep from frame to frame."""

from dataclasses import replace

import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.detections import Detections
from keras_textdet.inference.video.motion import Motion, View
from keras_textdet.inference.video.patches import Patches, extents_within

MEMORY_SECONDS = 1.0
LEAST_OVERLAP = 0.25


class Tracker:
    """A track lasts while its word shows, detected or not. Numbers are never used again.

    Args:
        most_change: If given, a word gets a new number once any part of it changes by so much,
            as a clock's last digit does. See `Patches.worst_changes`.
    """

    def __init__(self, most_change: float | None = None) -> None:
        self._patches, self._most_change = Patches(MEMORY_SECONDS), most_change
        self._count, self._time = 0, 0.0

    def track(self, view: View, motion: Motion, time: float, found: Detections) -> Detections:
        patches = self._patches
        if motion.is_cut:
            patches.remove(slice(None))
        patches.advance(view, motion, time - self._time)
        self._time = time
        if self._most_change and len(patches.tags):
            patches.remove(patches.worst_changes() > self._most_change)

        matches = self._match(found)
        is_new, ids = matches < 0, np.zeros(len(found), np.int64)
        ids[~is_new] = patches.tags[matches[~is_new]]
        ids[is_new] = self._count + np.arange(is_new.sum())
        self._count += int(is_new.sum())
        patches.add(found.quads, ids, matches)
        patches.remove(matches[~is_new])
        return replace(found, track_ids=ids)

    def showing(self) -> set[int]:
        """The tracks whose words are in the latest frame, even if they were not detected."""
        return set(self._patches.tags[self._patches.lost_for == 0].tolist())

    def _match(self, found: Detections) -> Array:
        """For each box, the index of the patch that it continues, or -1."""
        patch, box, least, greatest = extents_within(self._patches.quads, found.quads)
        shared = (greatest.clip(-0.5, 0.5) - least.clip(-0.5, 0.5)).prod(1)
        overlaps = shared / (1 + (greatest - least).prod(1) - shared)
        overlaps[self._patches.lost_for[patch] > 0] = 0  # another word has taken its place
        # A word that scrolled out seems to stay if its twin scrolls in, so the one that moved wins.
        order = np.argsort(-overlaps + 0.2 * self._patches.is_overlay[patch], kind="stable")
        order = order[overlaps[order] >= LEAST_OVERLAP]
        matches, taken = [-1] * len(found), set()
        for old, new in zip(patch[order].tolist(), box[order].tolist(), strict=True):
            if matches[new] < 0 and old not in taken:
                matches[new] = old
                taken.add(old)
        return np.array(matches, int)
