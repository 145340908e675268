"""What each frame of a video says should be hidden: its words, and redaction's thorough mask.

That mask costs as much as a dozen detections, so it is renewed only where the picture has changed,
and for no more than one whole picture in `THOROUGH_SECONDS`.
"""

import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels, Quads
from keras_textdet.detections import Detections
from keras_textdet.errors import PictureError
from keras_textdet.geometry.polygons import tightest_rectangle
from keras_textdet.inference.video.changes import SHRINK, Window, changed_windows, thumbnail, whole
from keras_textdet.inference.video.motion import NO_MOTION, Motion, View
from keras_textdet.inference.video.streaming import Sighting
from keras_textdet.inference.workers import Workers
from keras_textdet.media.frames import Frame

THOROUGH_SECONDS = 0.75
MOST_SAVED_UP = 2  # whole pictures
PIXELS_AHEAD = 24e6  # of frames that other workers go on with, while one makes a mask


@dataclass(frozen=True, eq=False)
class Evidence:
    """Packed to be stored. `mask` is the latest, and `is_fresh` if it is this frame's own."""

    jpeg: bytes
    size: tuple[int, int]
    motion: Motion  # from the frame before
    seconds: float  # likewise
    quads: Quads
    mask: bytes
    is_fresh: bool

    def view(self) -> View:
        grey = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
        return View(np.asarray(grey), self.size)


def unpacked(mask: bytes, size: tuple[int, int]) -> Array:
    bits = np.frombuffer(zlib.decompress(mask), np.uint8)
    return np.unpackbits(bits, count=size[0] * size[1]).reshape(size[::-1])


def gather_evidence(
    sightings: Iterable[Sighting],
    text_mask: Callable[[Pixels], Array],
    workers: Workers,
    first: Frame,
) -> Generator[tuple[Sighting, Evidence], None, None]:
    """Frames in which nothing changed share one `Evidence`."""

    def work(task: tuple[Sighting, list[Window]]) -> tuple[Sighting, list[tuple[Window, Array]]]:
        sighting, windows = task
        return sighting, [(each, text_mask(sighting.frame.pixels[each.seen])) for each in windows]

    mask, time = np.zeros((0, 0), bool), first.time
    ahead = int(min(PIXELS_AHEAD / np.prod(first.size), THOROUGH_SECONDS * first.rate))
    with closing(workers.map(work, _planned(sightings), ahead)) as done:
        for sighting, parts in done:
            frame, found, view, motion = sighting
            if mask.shape != frame.size[::-1]:
                mask = np.zeros(frame.size[::-1], bool)
            for window, part in parts:
                place, within = window.parts()
                mask[place] = part[within]
            if parts:
                packed = zlib.compress(np.packbits(mask).tobytes(), 1)
            if parts or motion:
                evidence = Evidence(
                    cv2.imencode(".jpg", view.grey, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes(),
                    frame.size,
                    motion or NO_MOTION,
                    frame.time - time or frame.duration,
                    _enclosing(found),
                    packed,
                    is_fresh=bool(parts),
                )
            time = frame.time
            yield sighting, evidence


def _planned(sightings: Iterable[Sighting]) -> Iterator[tuple[Sighting, list[Window]]]:
    """The windows in which to renew the mask. A shot's first and last frames cannot wait."""
    examined, size, saved_up, time = None, (0, 0), 0.0, 0.0
    for sighting, is_last in _with_ends_of_shots(sightings):
        frame, pixels = sighting.frame, sighting.frame.pixels
        saved_up = min(saved_up + (frame.time - time) / THOROUGH_SECONDS, MOST_SAVED_UP)
        if frame.size != size:
            examined = None
        size, time = frame.size, frame.time
        windows = changed_windows(examined, new := thumbnail(pixels), pixels)
        cost = sum(window.area for window in windows) / whole(pixels).area
        if cost > saved_up and not (is_last or _starts_shot(sighting)):
            windows, cost = [], 0
        saved_up = max(0, saved_up - cost)
        examined = new if examined is None else examined
        for window in windows:
            place, _ = window.parts(SHRINK)
            examined[place] = new[place]
        yield sighting, windows


def _with_ends_of_shots(sightings: Iterable[Sighting]) -> Iterator[tuple[Sighting, bool]]:
    held, fault = None, None
    try:
        for sighting in sightings:
            if held:
                yield held, _starts_shot(sighting)
            held = sighting
    except PictureError as error:  # a video that is cut short keeps the frames that it has
        fault = error
    if held:
        yield held, True
    if fault:
        raise fault


def _starts_shot(sighting: Sighting) -> bool:
    return bool(sighting.motion and sighting.motion.is_cut)


def _enclosing(found: Detections) -> Quads:
    quads = found.quads.copy()
    for index, curve in enumerate(() if found.curves is None else found.curves):
        if curve is not None:
            quads[index] = tightest_rectangle(np.concatenate([quads[index], curve]))
    return quads
