"""Frames from files, cameras and streams, and frames back into a file."""

import atexit
import logging
import os
import re
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from threading import Condition, Event, Thread

import cv2

from keras_textdet.arrays import Pixels
from keras_textdet.errors import PictureError
from keras_textdet.media.addresses import is_camera, is_live, public_name, refuse_without_scheme
from keras_textdet.media.pictures import Picture

VideoSource = str | os.PathLike | int
TIMEOUT_MILLISECONDS = 5000
RECONNECT_SECONDS = 0.5
USUAL_FRAME_RATE = 25.0

log = logging.getLogger(__name__)


class Frame(Picture):
    """`index` counts from 0 and `time` is in seconds; a live source's dropped frames count too."""

    def __init__(self, bgr: Pixels, index: int, time: float, rate: float) -> None:
        super().__init__(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB))
        self.index, self.time, self.rate = index, time, rate

    def describe(self) -> dict[str, float]:
        return {"frame": self.index, "time": round(self.time, 3), **super().describe()}


def read_frames(source: VideoSource) -> Generator[Frame, None, None]:
    refuse_without_scheme(source)
    if not is_live(source):
        yield from _file_frames(Path(str(source)))
        return
    if re.match(
        r"file:|https?://[^?]*\.(jpe?g|png|webp|mp4|mov|mkv|webm)(\?|$)", str(source), re.I
    ):
        raise PictureError(f"{public_name(source)}: a file, not a stream; give its path on disk")
    with closing(_LiveSource(source)) as live:
        while True:
            yield live.newest()


def count_frames(path: Path) -> int:
    """As many as a file's index lists: none, if it does not open."""
    capture = _open(path.absolute())
    try:
        return int(capture.get(cv2.CAP_PROP_FRAME_COUNT)) if capture.isOpened() else 0
    finally:
        capture.release()


def _open(source: VideoSource) -> cv2.VideoCapture:
    # FFmpeg's and OpenCV's own messages quote the URL, password and all.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        if is_camera(source):
            return cv2.VideoCapture(source if isinstance(source, int) else str(source))
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MILLISECONDS]
        timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MILLISECONDS]
        return cv2.VideoCapture(str(source), cv2.CAP_FFMPEG, timeouts)
    finally:
        cv2.utils.logging.setLogLevel(level)


def _frame_rate(capture: cv2.VideoCapture) -> float:
    rate = capture.get(cv2.CAP_PROP_FPS)
    return rate if 0 < rate <= 1000 else USUAL_FRAME_RATE


def _file_frames(path: Path) -> Iterator[Frame]:
    if not path.is_file():
        raise PictureError(f"{path}: No such file or directory")
    capture = _open(path.absolute())
    try:
        rate, seconds = _frame_rate(capture), 0.0
        duration = capture.get(cv2.CAP_PROP_FRAME_COUNT) / rate
        for index in count():
            read, bgr = capture.read()
            if not read:
                break
            seconds = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            yield Frame(bgr, index, seconds, rate)
    finally:
        capture.release()
    if not index:
        raise PictureError(f"{path}: not a video, or an empty or damaged one")
    # Some containers only estimate their length, so a small shortfall means nothing.
    if seconds + 1 / rate < 0.9 * duration - 1:
        raise PictureError(f"{path}: the picture ends at {seconds:.1f} s of {duration:.1f} s")


class _LiveSource:
    """Reads on in the background, keeping only the newest frame, and reconnects when cut off."""

    def __init__(self, source: VideoSource) -> None:
        self._source, self._name = source, public_name(source)
        self._capture = _open(source)
        if not self._capture.isOpened():
            raise PictureError(f"{self._name}: cannot open this camera or stream")
        self._rate = _frame_rate(self._capture)
        self._waiting: list[tuple[Pixels, int, float]] = []
        self._arrival, self._closed = Condition(), Event()
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()
        atexit.register(self.close)  # Python must not shut down under a thread inside FFmpeg

    def newest(self) -> Frame:
        with self._arrival:
            self._arrival.wait_for(lambda: self._waiting)
            latest = self._waiting.pop()
        return Frame(*latest, self._rate)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed.set()
        self._reader.join()

    def _read(self) -> None:
        start, indices, connected = time.monotonic(), count(), True
        while not self._closed.is_set():
            was_connected, (connected, bgr) = connected, self._capture.read()
            if connected:
                with self._arrival:
                    self._waiting = [(bgr, next(indices), time.monotonic() - start)]
                    self._arrival.notify()
                continue
            if was_connected:
                log.warning("%s: connection lost; reconnecting", self._name)
            self._capture.release()
            if not self._closed.wait(RECONNECT_SECONDS):
                self._capture = _open(self._source)
        self._capture.release()
