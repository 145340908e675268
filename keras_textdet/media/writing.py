"""Pictures and video out. Only pixels are written: no metadata, thumbnail or sound."""

from pathlib import Path

import cv2
from PIL import Image

from keras_textdet.arrays import Pixels
from keras_textdet.errors import OutputError
from keras_textdet.media.video import Frame


def write_picture(path: Path, pixels: Pixels) -> None:
    Image.fromarray(pixels).save(path, quality=92, compress_level=3)


class VideoWriter:
    """An MP4 at the first frame's size and rate."""

    def __init__(self, path: Path, first: Frame) -> None:
        # The codec needs even sides.
        self._size = first.size[0] + first.size[0] % 2, first.size[1] + first.size[1] % 2
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        self._writer = cv2.VideoWriter(str(path.absolute()), codec, first.rate, self._size)
        if not self._writer.isOpened():
            raise OutputError(f"{path}: cannot write a video here")
        self._rate, self._start, self._written = first.rate, first.time, 0

    def write(self, pixels: Pixels, repeat_until: float | None = None) -> None:
        """`repeat_until` a time holds the frame through dropped ones, to keep the true speed."""
        bgr = cv2.cvtColor(cv2.resize(pixels, self._size), cv2.COLOR_RGB2BGR)
        due = 0 if repeat_until is None else round((repeat_until - self._start) * self._rate) + 1
        for _ in range(max(1, due - self._written)):
            self._writer.write(bgr)
            self._written += 1

    def close(self) -> None:
        self._writer.release()
