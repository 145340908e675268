"""Pictures and video out. Only pixels are written: no metadata, thumbnail or sound."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
from PIL import Image

from keras_textdet.arrays import Pixels
from keras_textdet.errors import OutputError
from keras_textdet.media.saving import whole_file, write_whole
from keras_textdet.media.video import Frame, count_frames


def encoded(pixels: Pixels, suffix: str) -> bytes:
    file = io.BytesIO()
    file.name = f"picture{suffix}"  # by which Pillow chooses the format
    Image.fromarray(pixels).save(file, quality=92, compress_level=3)
    return file.getvalue()


def write_picture(path: Path, pixels: Pixels, sync: bool = True) -> None:
    write_whole(path, encoded(pixels, path.suffix), sync)


@contextmanager
def writing_video(path: Path, first: Frame) -> Iterator["VideoWriter"]:
    """The video appears at `path` once it is known to play."""
    with whole_file(path) as partial:
        writer = VideoWriter(partial, first)
        try:
            yield writer
        finally:
            writer.close()
        # OpenCV reports no failure itself. After an interrupt there may be one frame more.
        if count_frames(partial) < max(writer.written, 1):
            raise OutputError(f"{path}: cannot be written; the disk may be full")


class VideoWriter:
    """An MP4 at the first frame's size and rate."""

    def __init__(self, path: Path, first: Frame) -> None:
        # The codec needs even sides.
        self._size = first.size[0] + first.size[0] % 2, first.size[1] + first.size[1] % 2
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        self._writer = cv2.VideoWriter(str(path.absolute()), codec, first.rate, self._size)
        if not self._writer.isOpened():
            raise OSError("the video encoder did not start")
        self._rate, self._start, self.written = first.rate, first.time, 0

    def write(self, pixels: Pixels, repeat_until: float | None = None) -> None:
        """`repeat_until` a time holds the frame through dropped ones, to keep the true speed."""
        bgr = cv2.cvtColor(cv2.resize(pixels, self._size), cv2.COLOR_RGB2BGR)
        due = 0 if repeat_until is None else round((repeat_until - self._start) * self._rate) + 1
        for _ in range(max(1, due - self.written)):
            self._writer.write(bgr)
            self.written += 1

    def close(self) -> None:
        self._writer.release()
