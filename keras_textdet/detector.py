"""The front door."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import cv2

from keras_textdet.arrays import Pixels
from keras_textdet.detections import Detections
from keras_textdet.inference.redaction import redact
from keras_textdet.inference.scales import search
from keras_textdet.media.pictures import PictureSource, open_picture
from keras_textdet.media.video import Frame, VideoSource, read_frames
from keras_textdet.runtimes import open_runtime
from keras_textdet.zoo import DEFAULT_MODEL

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

MOST_DEFAULT_THREADS = 4  # the network is too small to keep more busy


def default_threads() -> int:
    return min(cv2.getNumberOfCPUs(), MOST_DEFAULT_THREADS)


class Detector:
    """Finds text in pictures and video. One detector may be shared between threads.

    Args:
        model: A zoo name, a model from `create_model`, or the path of a `.keras` file or an export.
        threshold: The least score to report, from 0 to 1. The default is stored in the model.
        max_side: Shrink pictures to this longer side and run one pass. By default the scale suits
            the picture and its text.
        threads: CPU threads for each call. Keras and SavedModels use their backend's setting.
    """

    def __init__(
        self,
        model: "str | os.PathLike[str] | TextModel" = DEFAULT_MODEL,
        *,
        threshold: float | None = None,
        max_side: int | None = None,
        threads: int | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be from 0 to 1; received {threshold!r}")
        for name, value in (("max_side", max_side), ("threads", threads)):
            if value is not None and value < 1:
                raise ValueError(f"{name} must be 1 or more; received {value!r}")
        self._runtime = open_runtime(model, threads or default_threads())
        self.contract = self._runtime.contract
        self.threshold = self.contract.threshold if threshold is None else threshold
        self.max_side = max_side

    def __call__(self, picture: PictureSource) -> Detections:
        """The text in a path, encoded bytes, a PIL image or an RGB array, in reading order."""
        found = search(self._runtime, open_picture(picture), self.threshold, self.max_side)
        return found.in_reading_order()

    def stream(self, video: VideoSource) -> Iterator[tuple[Frame, Detections]]:
        """Every frame of a file; from a camera's number or a stream's URL, always the newest."""
        for frame in read_frames(video):
            yield frame, self(frame)

    def redact(self, picture: PictureSource) -> Pixels:
        """A copy of the picture with its text, and whatever might be text, filled in black."""
        return redact(self._runtime, open_picture(picture), self.threshold, self.max_side)
