"""Detects in a video's frames, again only where they have changed, and tracks the words."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from keras_textdet.contract import Runtime
from keras_textdet.detections import Detections
from keras_textdet.inference.video.changes import Remembering, changed_windows, thumbnail, whole
from keras_textdet.inference.video.motion import CUT, Motion, View, find_motion
from keras_textdet.inference.video.tracking import Tracker
from keras_textdet.inference.workers import Workers
from keras_textdet.media.frames import Frame

REFRESH_SECONDS = 2.0  # no change is so faint that it goes unseen for longer

Change = Literal["none", "part", "whole"]
_Examined = tuple[Remembering, Detections, View]


class Sighting(NamedTuple):
    """`motion` leads from the frame before. If nothing changed, it is None and the rest stays."""

    frame: Frame
    found: Detections
    view: View
    motion: Motion | None


def detect_in_frames(
    frames: Iterable[Frame],
    runtime: Runtime,
    detect: Callable[[Runtime, Frame], Detections],
    workers: Workers,
) -> Generator[Sighting, None, None]:
    def examine(frame: Frame, earlier: Remembering | None) -> _Examined:
        memory = Remembering(runtime, earlier)
        return memory, detect(memory, frame), View.of(frame.pixels)

    def work(task: tuple[Frame, Change]) -> tuple[Frame, Change, _Examined | None]:
        """Only a frame that is all new needs nothing from the frame before."""
        return *task, examine(task[0], None) if task[1] == "whole" else None

    tracker, memory = Tracker(), None
    view: View | None = None
    with closing(workers.map(work, _with_changes(frames))) as done:
        for frame, change, examined in done:
            motion = None
            if change != "none":
                before, (memory, found, view) = view, examined or examine(frame, memory)
                motion = find_motion(before, view) if before else CUT
                sighting = Sighting(
                    frame, tracker.track(view, motion, frame.time, found), view, motion
                )
            yield sighting._replace(frame=frame, motion=motion)


def _with_changes(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Change]]:
    old, size, refreshed = None, (0, 0), 0.0
    for frame in frames:
        if frame.size != size or frame.time - refreshed >= REFRESH_SECONDS:
            old, size = None, frame.size
        windows = changed_windows(old, new := thumbnail(frame.pixels), frame.pixels)
        if windows == [whole(frame.pixels)]:
            old, refreshed = new, frame.time
            yield frame, "whole"
        elif windows:
            old = new
            yield frame, "part"
        else:
            yield frame, "none"
