"""Detects in a video's frames, again only where they have changed, and tracks the words."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from keras_textdet.contract import Runtime
from keras_textdet.detections import Detections
from keras_textdet.inference.video.carrying import Carry
from keras_textdet.inference.video.changes import Remembering, changed_windows, thumbnail, whole
from keras_textdet.inference.video.motion import CUT, Motion, View, find_motion
from keras_textdet.inference.video.tracking import Tracker
from keras_textdet.inference.workers import Workers
from keras_textdet.media.frames import Frame

REFRESH_SECONDS = 2.0  # no change is so faint that it goes unseen for longer
FRAMES_AHEAD = 8  # enough for the workers, though most frames may need none

_Examined = tuple[Remembering, Detections]


class Sighting(NamedTuple):
    """`motion` leads from the frame before. If nothing changed, it is None and the rest stays."""

    frame: Frame
    found: Detections
    view: View
    motion: Motion | None


class _Step(NamedTuple):
    """A frame that has changed either `is_new` all over, has a `carry`, or has changed in parts."""

    frame: Frame
    view: View
    motion: Motion | None = None
    is_new: bool = False
    carry: Carry | None = None


def detect_in_frames(
    frames: Iterable[Frame],
    runtime: Runtime,
    detect: Callable[[Runtime, Frame], Detections],
    workers: Workers,
    may_carry: bool,
) -> Generator[Sighting, None, None]:
    def examine(frame: Frame, earlier: Remembering | None) -> _Examined:
        memory = Remembering(runtime, earlier)
        return memory, detect(memory, frame)

    def work(step: _Step) -> tuple[_Step, _Examined | None]:
        """Only a frame that is all new needs nothing from the frame before."""
        return step, examine(step.frame, None) if step.is_new else None

    tracker, memory = Tracker(), None
    with closing(workers.map(work, _steps(frames, may_carry), FRAMES_AHEAD)) as done:
        for (frame, view, motion, _, carry), examined in done:
            if motion:
                if not carry:
                    memory, detected = examined or examine(frame, memory)
                boxes = carry.boxes(detected) if carry else detected
                found = tracker.track(view, motion, frame.time, boxes)
            yield Sighting(frame, found, view, motion)


def _steps(frames: Iterable[Frame], may_carry: bool) -> Iterator[_Step]:
    old, size, refreshed = None, (0, 0), 0.0
    last: _Step | None = None
    for frame in frames:
        if frame.size != size or frame.time - refreshed >= REFRESH_SECONDS:
            old, size = None, frame.size
        windows = changed_windows(old, new := thumbnail(frame.pixels), frame.pixels)
        if last and not windows:
            yield _Step(frame, last.view)
            continue
        view, is_new, carry = View.of(frame.pixels), windows == [whole(frame.pixels)], None
        motion = find_motion(last.view, view) if last else CUT
        if last and is_new and may_carry and (last.carry or old is not None):
            carry = (last.carry or Carry(last.view, last.frame.time)).onto(view, motion, frame.time)
        # A carried frame leaves nothing to compare with, so the next is examined unless carried.
        old, refreshed = None if carry else new, frame.time if is_new and not carry else refreshed
        yield (last := _Step(frame, view, motion, is_new and not carry, carry))
