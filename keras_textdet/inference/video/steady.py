"""Redaction without flicker: what one frame finds is hidden in every frame that shows it.

The same carrier runs over the frames twice, backwards and then forwards.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from keras_textdet.arrays import Array, Quads
from keras_textdet.geometry.polygons import grow, rectangle, side_lengths
from keras_textdet.inference.redaction import LEAST_MARGIN
from keras_textdet.inference.video.changes import any_in_cells
from keras_textdet.inference.video.evidence import THOROUGH_SECONDS, Evidence, unpacked
from keras_textdet.inference.video.motion import Motion
from keras_textdet.inference.video.patches import Patches, extents_within
from keras_textdet.inference.video.spool import Spool
from keras_textdet.media.drawing import fill

# A box that is lost stays hidden so long, which from both sides bridges two thorough masks.
GRACE_SECONDS = THOROUGH_SECONDS / 2 + 0.05
MEMORY_SECONDS = 3.0  # and is looked for so long, in case something passed in front of it
WORD_MARGIN = 0.3  # of its thickness, which allows for a box that drifts
TILES_ACROSS = 24  # a mask is carried in tiles, since its parts may move apart
_TILE, _WORD = 0, 1


class Foresight(NamedTuple):
    """A frame's evidence, with what later frames add: boxes carried back, and the next mask."""

    evidence: Evidence
    quads: Quads
    next_mask: bytes


def foresee(backwards: Iterable[Evidence]) -> Iterator[Foresight]:
    """From the last frame to the first. Frames that come out the same share one `Foresight`."""
    carrier, last, next_mask = _Carrier(), None, b""
    for evidence in backwards:
        later = last.evidence if last else evidence
        quads = carrier.carry(evidence, later.motion.reversed())
        if evidence.is_fresh or not next_mask:
            next_mask = evidence.mask
        if last is None or last.evidence is not evidence or last.quads is not quads:
            last = Foresight(evidence, quads, next_mask)
        yield last


def foresee_all(spool: Spool[Evidence], folder: Path | None) -> Generator[Foresight, None, None]:
    """From the first frame to the last, each with all that follows it taken into account."""
    with closing(Spool[Foresight](folder)) as foreseen:
        for foresight in foresee(spool.drain()):
            foreseen.push(foresight)
        yield from foreseen.drain()


class Masker:
    """Gives the mask of each frame in turn."""

    def __init__(self) -> None:
        self._carrier = _Carrier()
        self._last: tuple[Foresight, Quads, Array] | None = None
        self._between: tuple[tuple[bytes, bytes], Array] | None = None

    def mask(self, foresight: Foresight) -> Array:
        evidence = foresight.evidence
        quads = self._carrier.carry(evidence, evidence.motion)
        if self._last and self._last[0] is foresight and self._last[1] is quads:
            return self._last[2]
        # Faint text over a moving picture cannot be followed, but both masks have it in one place.
        pair = evidence.mask, foresight.next_mask
        if self._between is None or self._between[0] != pair:
            self._between = pair, np.bitwise_and(*(unpacked(each, evidence.size) for each in pair))
        mask = self._between[1].copy()
        fill(mask, np.unique(np.concatenate([quads, foresight.quads]), axis=0))
        self._last = foresight, quads, mask.view(bool)
        return mask.view(bool)


class _Carrier:
    """Carries all that the frames so far have found into the next, in either direction."""

    def __init__(self) -> None:
        self._patches = Patches(MEMORY_SECONDS)
        self._evidence: Evidence | None = None
        self._quads = np.zeros((0, 4, 2), np.float32)

    def carry(self, evidence: Evidence, motion: Motion) -> Quads:
        """The boxes to hide, with their margins. If they are the same, so is the array."""
        patches, is_new = self._patches, evidence is not self._evidence
        if is_new:
            self._evidence, self._view = evidence, evidence.view()
        patches.advance(self._view, motion, evidence.seconds)
        if is_new:
            self._add_words(evidence.quads)
            if evidence.is_fresh:
                self._add_tiles(unpacked(evidence.mask, evidence.size))
        is_hidden = patches.lost_for <= GRACE_SECONDS
        if is_new or is_hidden.sum() != len(self._quads):
            self._quads = self._grown(is_hidden)
        return self._quads

    def _grown(self, which: Array) -> Quads:
        quads, is_word = self._patches.quads[which], self._patches.tags[which] == _WORD
        return grow(quads, LEAST_MARGIN + is_word * WORD_MARGIN * side_lengths(quads).min(1))

    def _add_words(self, quads: Quads) -> None:
        """Each takes the place of the earlier boxes that it all but holds."""
        sides = side_lengths(quads).clip(1)
        limits = 0.5 + WORD_MARGIN * sides.min(1, keepdims=True) / sides
        old, new, least, greatest = extents_within(self._patches.quads, quads)
        is_held = (np.maximum(-least, greatest) <= limits[new]).all(1)
        is_held &= (greatest - least).prod(1) > 0.5  # or it may be another word, passing behind
        heirs_of = np.full(len(quads), -1)
        heirs_of[new[is_held]] = old[is_held]
        self._patches.add(quads, _WORD, heirs_of)
        self._patches.remove(old[is_held])

    def _add_tiles(self, mask: Array) -> None:
        """A tile for each part of the mask that is not being followed yet."""
        followed = np.zeros_like(mask)
        fill(followed, self._grown(self._patches.lost_for == 0))
        missing, side = mask > followed, max(16, max(mask.shape) // TILES_ACROSS)
        tiles = []
        for top, left in np.argwhere(any_in_cells(missing.view(np.uint8), side)) * side:
            x, y, width, height = cv2.boundingRect(mask[top : top + side, left : left + side])
            tiles.append(rectangle(left + x, top + y, left + x + width, top + y + height))
        self._patches.add(np.array(tiles, np.float32), _TILE)
