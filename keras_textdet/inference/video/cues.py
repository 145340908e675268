"""The spans in which a video shows each line of text, read a few times each."""

from dataclasses import dataclass, field
from statistics import mode

from keras_textdet.detections import Detections
from keras_textdet.geometry.order import Order
from keras_textdet.geometry.polygons import side_lengths
from keras_textdet.inference.video.streaming import Sighting
from keras_textdet.inference.video.tracking import Tracker
from keras_textdet.media.frames import Frame
from keras_textdet.media.recognition import Recogniser
from keras_textdet.media.subtitles import Cue

MOST_CHANGE = 0.7
READING_AGES = 0.0, 0.2, 0.6  # seconds
SHORTEST_CUE = 0.2
LEAST_SHARE_DETECTED = 0.5  # of its frames; a pattern that passes for text does so now and then
LONGEST_GAP = 0.1  # between two spans of the same text that are one cue


@dataclass(eq=False)
class _Span:
    """It lasts while all its `words` show. Detection may also split them into `pieces`."""

    start: float
    end: float
    words: set[int]
    pieces: set[int]
    aspect: float  # its length in thicknesses
    is_detected: bool = True  # in the latest frame
    frames: int = 0
    detections: int = 0
    readings: list[str] = field(default_factory=list)


class CueFinder:
    def __init__(self, recogniser: Recogniser, order: Order = "rows", rtl: bool = False) -> None:
        self._recogniser, self._order, self._rtl = recogniser, order, rtl
        self._tracker = Tracker(MOST_CHANGE)
        self._open: list[_Span] = []
        self._spans: list[Cue] = []

    def add(self, sighting: Sighting) -> None:
        frame, found, view, motion = sighting
        for span in self._open:  # a frame may be held for longer than it says
            span.end = frame.time
        if motion:
            self._update(frame, self._tracker.track(view, motion, frame.time, found))
        for span in self._open:
            span.frames, span.detections = span.frames + 1, span.detections + span.is_detected
            span.end = frame.time + frame.duration

    def cues(self) -> list[Cue]:
        """In order of their starts. It ends the spans that are still open."""
        self._close(self._open)
        cues: list[Cue] = []
        latest: dict[str, int] = {}
        for cue in sorted(self._spans, key=lambda cue: cue.start):
            index = latest.get(letters := "".join(cue.text.split()))
            if index is not None and cue.start <= cues[index].end + LONGEST_GAP:
                cues[index] = cues[index]._replace(end=max(cue.end, cues[index].end))
            else:
                latest[letters] = len(cues)
                cues.append(cue)
        return [cue for cue in cues if round(cue.end - cue.start, 3) >= SHORTEST_CUE]

    def _update(self, frame: Frame, words: Detections) -> None:
        showing = self._tracker.showing()
        self._close([span for span in self._open if not span.words <= showing])
        for span in self._open:
            span.is_detected = False
        lines, due = words.lines(self._order, rtl=self._rtl), {}
        sides = side_lengths(lines.quads)
        aspects = (sides.max(1) / sides.min(1).clip(1)).tolist()
        for index, members in enumerate(words.line_members(self._order, rtl=self._rtl)):
            tracks = set(words.track_ids[members].tolist())  # type: ignore[index]
            span = self._span_of(tracks, aspects[index], frame.time)
            span.is_detected = True
            ages = READING_AGES[len(span.readings) :]
            if ages and frame.time - span.start >= ages[0] and tracks >= span.words:
                due[index] = span
        texts = lines[list(due)].read(frame, self._recogniser).texts
        for span, text in zip(due.values(), texts, strict=True):  # type: ignore[arg-type]
            span.readings.append(text)

    def _span_of(self, tracks: set[int], aspect: float, time: float) -> _Span:
        """A line that has grown is a new span, unless its first frames only missed a word."""
        earlier = [span for span in self._open if span.pieces & tracks]
        for span in earlier:
            is_no_longer = aspect <= 1.15 * span.aspect and not tracks > span.pieces
            if tracks <= span.pieces or is_no_longer:
                span.pieces |= tracks
                return span
        young = [span for span in earlier if time - span.start < SHORTEST_CUE]
        for span in young:
            span.readings.clear()
        self._close(earlier)
        start = min((span.start for span in young), default=time)
        self._open.append(_Span(start, time, tracks, set(tracks), aspect))
        return self._open[-1]

    def _close(self, spans: list[_Span]) -> None:
        for span in spans:
            readings = [text for text in reversed(span.readings) if text.strip()]
            if readings and span.detections >= LEAST_SHARE_DETECTED * span.frames:
                self._spans.append(Cue(span.start, span.end, mode(readings)))
        self._open = [span for span in self._open if span not in spans]
