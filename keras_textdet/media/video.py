"""Frames from files, cameras and streams."""

import atexit
import logging
import os
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from itertools import count
from threading import Condition, Event, Thread
from typing import Protocol

import cv2

from keras_textdet.errors import PictureError
from keras_textdet.media.addresses import is_camera, is_url, public_name, refuse_without_scheme
from keras_textdet.media.frames import Frame, Sound, plausible_rate

VideoSource = str | os.PathLike | int
RECONNECT_SECONDS = 0.5
MOST_SOUNDS_WAITING = 1000  # about 20 seconds

log = logging.getLogger(__name__)


class _Connection(Protocol):
    is_live: bool

    def frames(self) -> Generator[Frame, None, None]: ...
    def close(self) -> None: ...


def read_frames(
    source: VideoSource, with_sound: bool = False, stop: Event | None = None
) -> Generator[Frame, None, None]:
    """Every frame of a video that has an end. Of any other, always the newest, until `stop`."""
    refuse_without_scheme(source)
    if str(source).lower().startswith("file:/"):
        raise PictureError(f"{public_name(source)}: a file, not a stream; give its path on disk")
    if not (is_camera(source) or is_url(source) or os.path.isfile(source)):
        raise PictureError(f"{source}: No such file or directory")

    def connect() -> _Connection:
        if is_camera(source):
            return _Camera(source)
        from keras_textdet.media.video_decoding import Decoder  # PyAV would slow every start

        return Decoder(str(source), with_sound)

    first = connect()
    if not first.is_live:
        with closing(first):
            yield from first.frames()
        return
    with closing(_LiveSource(first, connect, public_name(source))) as live:
        while not (stop and stop.is_set()):
            if frame := live.newest():
                yield frame


class _Camera:
    is_live = True

    def __init__(self, source: VideoSource) -> None:
        self._capture = cv2.VideoCapture(source if isinstance(source, int) else str(source))
        if not self._capture.isOpened():
            raise PictureError(f"{source}: cannot open this camera or stream")

    def frames(self) -> Generator[Frame, None, None]:
        rate, start = plausible_rate(self._capture.get(cv2.CAP_PROP_FPS)), time.monotonic()
        for index in count():
            is_read, bgr = self._capture.read()
            if not is_read:
                return
            yield Frame(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB), index, time.monotonic() - start, rate)

    def close(self) -> None:
        self._capture.release()


class _LiveSource:
    """Reads on in the background, keeping only the newest frame, and reconnects when cut off."""

    def __init__(self, first: _Connection, connect: Callable[[], _Connection], name: str) -> None:
        self._connect, self._name = connect, name
        self._waiting: Frame | None = None
        self._sounds: deque[Sound] = deque(maxlen=MOST_SOUNDS_WAITING)
        self._arrival, self._closed = Condition(), Event()
        self._indices, self._end, self._last_arrival = count(), 0.0, 0.0
        self._reader = Thread(target=self._read, args=(first,), daemon=True)
        self._reader.start()
        atexit.register(self.close)  # Python must not shut down under a thread inside FFmpeg

    def newest(self) -> Frame | None:
        """With the sound of the frames that were dropped. None, if none comes for a moment."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._waiting, RECONNECT_SECONDS)
            frame, self._waiting = self._waiting, None
            if frame and frame.sound is not None:
                frame.sound = list(self._sounds)
                self._sounds.clear()
        return frame

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed.set()
        self._reader.join()

    def _read(self, first: _Connection) -> None:
        connection: _Connection | None = first
        while True:
            if connection:
                with closing(connection), suppress(PictureError):
                    self._relay(connection)
                if not self._closed.is_set():
                    log.warning("%s: connection lost; reconnecting", self._name)
            if self._closed.wait(RECONNECT_SECONDS):
                return
            connection = None
            with suppress(PictureError):
                connection = self._connect()

    def _relay(self, connection: _Connection) -> None:
        """Each connection counts its time from 0, so it is moved to follow the break before it."""
        start = None
        for frame in connection.frames():
            if self._closed.is_set():
                return
            now = time.monotonic()
            if start is None:
                start = self._end + (now - self._last_arrival if self._last_arrival else 0)
            frame.index, frame.time, frame.is_live = next(self._indices), start + frame.time, True
            self._end, self._last_arrival = frame.time, now
            with self._arrival:
                self._sounds.extend(Sound(start + at, heard) for at, heard in frame.sound or ())
                self._waiting = frame
                self._arrival.notify()
