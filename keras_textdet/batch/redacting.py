"""Writes a redacted video, once it is known what later frames will find."""

import zlib
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from keras_textdet.batch.analysis import Options
from keras_textdet.batch.inputs import Input
from keras_textdet.errors import OutputError
from keras_textdet.inference.video.evidence import Evidence
from keras_textdet.inference.video.spool import Spool
from keras_textdet.inference.video.steady import Foresight, Masker, foresee, foresee_all
from keras_textdet.inference.video.streaming import Sighting
from keras_textdet.media.covering import cover
from keras_textdet.media.frames import Frame
from keras_textdet.media.video import read_frames

if TYPE_CHECKING:
    from keras_textdet.media.video_writing import VideoWriter

LEAST_DELAY, MOST_DELAY = 1.0, 1.5  # seconds


class _Redaction(ABC):
    def __init__(self, video: "VideoWriter", options: Options) -> None:
        self._video, self._options, self._masker = video, options, Masker()

    def noting(self, stream: Iterable[tuple[Sighting, Evidence]]) -> Iterator[Sighting]:
        for sighting, evidence in stream:
            self._add(sighting.frame, evidence)
            yield sighting

    @abstractmethod
    def _add(self, frame: Frame, evidence: Evidence) -> None: ...

    def _write(self, frame: Frame, foresight: Foresight) -> None:
        mask = self._masker.mask(foresight)
        self._video.write(cover(frame.pixels, mask, self._options.style), frame)


class TwoPassRedaction(_Redaction):
    """Keeps each frame's evidence in `folder`, and at the end reads the video again to cover it."""

    def __init__(self, video: "VideoWriter", options: Options, item: Input, folder: Path) -> None:
        super().__init__(video, options)
        self._item, self._folder, self._checksum = item, folder, 0
        self._spool = Spool[Evidence](folder)

    def _add(self, frame: Frame, evidence: Evidence) -> None:
        self._spool.push(evidence)
        self._checksum = _checksum(frame, self._checksum)

    def finish(self) -> None:
        frames, checksum = read_frames(self._item.source, self._options.keep_audio), 0
        with closing(frames), closing(foresee_all(self._spool, self._folder)) as foreseen:
            for foresight, frame in zip(foreseen, frames, strict=False):
                if frame.size != foresight.evidence.size:
                    break
                self._write(frame, foresight)
                checksum = _checksum(frame, checksum)
        if checksum != self._checksum:
            raise OutputError(f"{self._item.name}: changed while it was being redacted")

    def close(self) -> None:
        self._spool.close()


class DelayedRedaction(_Redaction):
    """Holds a live source's frames back for a moment."""

    def __init__(self, video: "VideoWriter", options: Options) -> None:
        super().__init__(video, options)
        self._held: deque[tuple[Frame, Evidence]] = deque()

    def _add(self, frame: Frame, evidence: Evidence) -> None:
        self._held.append((frame, evidence))
        if frame.time - self._held[0][0].time >= MOST_DELAY:
            self._release(frame.time - LEAST_DELAY)

    def finish(self) -> None:
        self._release(float("inf"))

    close = finish  # however a recording ends, it keeps its last frames

    def _release(self, until: float) -> None:
        foreseen = list(foresee(evidence for _, evidence in reversed(self._held)))
        held, self._held = self._held, deque()  # after a fault, nothing more is written
        while held and held[0][0].time <= until:
            self._write(held.popleft()[0], foreseen.pop())
        self._held = held


def _checksum(frame: Frame, so_far: int) -> int:
    return zlib.crc32(frame.pixels[::32, ::32].tobytes(), so_far)
