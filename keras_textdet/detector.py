"""The front door."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import cv2

from keras_textdet.arrays import Array, Pixels
from keras_textdet.contract import Runtime
from keras_textdet.detections import Detections
from keras_textdet.inference.redaction import redact, text_mask
from keras_textdet.inference.scales import search
from keras_textdet.inference.upright import checked
from keras_textdet.inference.video.streaming import Sighting, detect_in_frames
from keras_textdet.inference.workers import Workers
from keras_textdet.media.covering import Style
from keras_textdet.media.frames import Frame
from keras_textdet.media.pictures import Picture, PictureSource, open_picture
from keras_textdet.media.video import VideoSource, read_frames
from keras_textdet.runtimes import open_runtime
from keras_textdet.zoo import CARDS, DEFAULT_MODEL

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

MOST_DEFAULT_THREADS = 4  # the network is too small to keep more busy


def default_threads() -> int:
    return min(cv2.getNumberOfCPUs(), MOST_DEFAULT_THREADS)


class Detector:
    """Finds text in pictures and video. One detector may be shared between threads.

    It pickles as its settings and its model: a zoo name, a path, or a whole Keras model.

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
        if isinstance(model, str | os.PathLike) and model not in CARDS:
            model = os.path.abspath(model)  # another process may work in another folder
        self._model, self._threads, self._identity = model, threads, os.urandom(16)

    def __call__(self, picture: PictureSource) -> Detections:
        """The text in a path, encoded bytes, a PIL image or an RGB array, in reading order."""
        return self._detect(self._runtime, open_picture(picture))

    def stream(
        self, video: VideoSource, *, workers: int = 1
    ) -> Generator[tuple[Frame, Detections], None, None]:
        """Every frame of a video that has an end; of a camera or a live stream, always the newest.

        The words have `track_ids`. `workers` is how many of a file's frames to detect in at once.
        They still come in order.
        """
        pool = Workers(workers)
        with closing(read_frames(video)) as frames, closing(self.watch(frames, pool)) as sightings:
            yield from ((sighting.frame, sighting.found) for sighting in sightings)

    def watch(
        self, frames: Iterator[Frame], workers: Workers, may_carry: bool = True
    ) -> Generator[Sighting, None, None]:
        """As `stream`, for a pipeline that reads the frames itself and needs their motion.

        With `may_carry`, a frame that has only moved takes its boxes from the one before.
        """
        for first in islice(frames, 1):
            if first.is_live:  # frames that waited their turn would not be the newest
                workers = Workers(1)
            yield from detect_in_frames(
                chain([first], frames), self._runtime, self._detect, workers, may_carry
            )

    def text_mask(self, picture: PictureSource) -> Array:
        """True at each pixel that `redact` covers."""
        return text_mask(self._runtime, open_picture(picture), self.threshold, self.max_side)

    def redact(self, picture: PictureSource, style: Style = "black") -> Pixels:
        """A copy of the picture with its text, and whatever might be text, covered."""
        return redact(self._runtime, open_picture(picture), self.threshold, self.max_side, style)

    def _detect(self, runtime: Runtime, picture: Picture) -> Detections:
        found = search(runtime, picture, self.threshold, self.max_side)
        return checked(found, picture).in_reading_order()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_runtime"}

    def __copy__(self) -> "Detector":
        """A copy shares the open model, which pickling leaves out."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @cached_property
    def _runtime(self) -> Runtime:
        """Opened on first use: a fault while unpickling would hang a `multiprocessing.Pool`."""
        return _reopened(self._model, self._threads, self._identity, os.getpid())


@lru_cache(maxsize=2)
def _reopened(model: "str | TextModel", threads: int | None, identity: bytes, pid: int) -> Runtime:
    """A pool sends its detector anew with each task, and each process should open it once.

    By `identity`, a later detector reads its file afresh; by `pid`, so does a forked process.
    """
    return open_runtime(model, threads or default_threads())
