"""From one picture's words to all that was asked for: its record, its copies and its crops."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from keras_textdet.arrays import Pixels
from keras_textdet.batch.outputs import Purpose
from keras_textdet.detections import Detections
from keras_textdet.detector import Detector
from keras_textdet.geometry.order import Order
from keras_textdet.media.covering import Style
from keras_textdet.media.frames import Frame
from keras_textdet.media.pictures import Picture
from keras_textdet.media.recognition import RapidRecogniser
from keras_textdet.media.subtitles import SubtitleFormat

Record = dict[str, Any]  # one JSON line


@dataclass(frozen=True)
class Options:
    lines: bool = False
    order: Order = "rows"
    rtl: bool = False
    read: bool = False
    style: Style = "black"
    keep_audio: bool = False
    subtitles: SubtitleFormat | None = None


class Analysis(NamedTuple):
    record: Record
    copies: dict[Purpose, Pixels]
    crops: list[Pixels]


class Analyst:
    """Holds a run's one detector and one recogniser, each on `threads` threads."""

    def __init__(
        self,
        make_detector: Callable[[int], Detector],
        threads: int,
        options: Options,
        purposes: Collection[Purpose],
    ) -> None:
        self.recogniser = RapidRecogniser(threads) if options.read or options.subtitles else None
        self.detector = make_detector(threads)
        self.options, self._purposes = options, purposes
        self.needs_pixels = "draw" in purposes or "crops" in purposes  # of every frame

    def analyse(self, source: str, picture: Picture, words: Detections) -> Analysis:
        order, rtl = self.options.order, self.options.rtl
        if self.options.lines:
            found = words.lines(order, rtl=rtl)
        elif (order, rtl) != ("rows", False):
            found = words.in_reading_order(order, rtl=rtl)
        else:  # as the detector gave them
            found = words
        if self.recogniser and not self.options.subtitles:  # which read a line only a few times
            found = found.read(picture, self.recogniser)
        boxes = found.to_json()
        if self.options.lines:
            for box, members in zip(boxes, words.line_members(order, rtl=rtl), strict=True):
                box["words"] = words[members].to_json()

        copies: dict[Purpose, Pixels] = {}
        if "draw" in self._purposes:
            copies["draw"] = found.draw(picture)
        if "redact" in self._purposes and not isinstance(picture, Frame):  # see `redacting`
            copies["redact"] = self.detector.redact(picture, style=self.options.style)
        crops = found.crops(picture) if "crops" in self._purposes else []
        return Analysis({"source": source, **picture.describe(), "boxes": boxes}, copies, crops)
