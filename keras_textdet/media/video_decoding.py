"""A file or a URL through PyAV: upright frames at their own times, and whether any were lost."""

import os
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels
from keras_textdet.errors import PictureError
from keras_textdet.media.addresses import is_url, public_name
from keras_textdet.media.frames import SAMPLE_RATE, Display, Frame, Sound, plausible_rate

TIMEOUT_SECONDS = 5, 10  # to open, and between packets
LONGEST_REORDERING = 1.0  # seconds; a longer step back in time is a new start of the clock
SHORTFALL_SECONDS, SHORTFALL_FRAMES = 0.1, 3  # by which a header's length may be out


class Decoder:
    def __init__(self, source: str, with_sound: bool) -> None:
        self._name, is_remote = public_name(source), is_url(source)
        refusal = "cannot open this stream" if is_remote else "not a video, or a damaged one"
        try:
            if is_remote:
                options = {"rtsp_flags": "prefer_tcp"}
                self._file = av.open(source.strip(), options=options, timeout=TIMEOUT_SECONDS)
            else:
                self._file = av.open(os.path.abspath(source))
        except av.FFmpegError:
            raise PictureError(f"{self._name}: {refusal}") from None  # its own quotes a password
        streams: Any = self._file.streams
        self._video = streams.best("video")
        if self._video is None or self._video.codec_context is None:
            self.close()
            raise PictureError(f"{self._name}: {refusal}")
        self._audio = streams.best("audio") if with_sound else None
        if self._audio is not None and self._audio.codec_context is None:  # it has no decoder
            self._audio = None
        self._format = self._file.format.name.split(",")[0]
        has_length = (self._file.size or 0) > 0 and self._format not in ("hls", "dash", "mpjpeg")
        self.is_live = is_remote and not (has_length or self._file.duration)
        if not self.is_live:  # each thread would hold a frame back
            self._video.codec_context.thread_type = "AUTO"
        self._rate = plausible_rate(self._video.guessed_rate or self._video.average_rate)
        self._reached, self._undecoded = 0.0, 0

    def close(self) -> None:
        self._file.close()

    def frames(self) -> Generator[Frame, None, None]:
        """If any were lost, an error follows the last."""
        clock, converter = _Clock(1 / self._rate), av.video.reformatter.VideoReformatter()
        sounds, index, held = _Sounds(), 0, None
        for decoded in self._decoded():
            if isinstance(decoded, av.AudioFrame):
                sounds.add(decoded)
                continue
            if not index:
                matrix = _display_matrix(decoded)
                display = self._display(is_sideways=abs(matrix[0, 1]) > abs(matrix[0, 0]))
            pixels = _upright(converter.reformat(decoded, format="rgb24").to_ndarray(), matrix)
            # Motion JPEG has no clock of its own.
            stamp = time.monotonic() if self.is_live and self._format == "mpjpeg" else decoded.time
            frame = Frame(pixels, index, clock.tell(stamp), self._rate)
            frame.display, index = display, index + 1
            if decoded.duration and decoded.time_base:
                frame.duration = float(decoded.duration * decoded.time_base)
            if self._audio is not None:
                frame.sound = sounds.take(clock.origin)
            if self._audio is not None and not self.is_live:  # the last takes what sound is left
                frame, held = held, frame  # type: ignore[assignment]
            if frame:
                yield frame
        if held:
            held.sound = [*(held.sound or ()), *sounds.take(clock.origin)]
            yield held
        self._check(index)

    def _decoded(self) -> Iterator[Any]:
        # An MP4 gives the length of each stream; other files, that of the longest.
        kinds = ("video",) if self._format == "mov" else ("video", "audio", "subtitle")
        has_begun = False  # a broadcast may start with frames whose key frame it lacks
        for packet in self._packets():
            if packet.pts is not None or packet.dts is not None:
                end = (packet.dts if packet.pts is None else packet.pts) + (packet.duration or 0)
                if packet.stream.type in kinds:
                    self._reached = max(self._reached, float(end * packet.time_base))
            is_video = packet.stream is self._video
            if packet.size and (is_video or packet.stream is self._audio):
                try:
                    decoded = packet.decode()
                except av.FFmpegError:
                    self._undecoded += is_video and has_begun
                    continue
                has_begun |= is_video and bool(decoded)
                yield from decoded
        try:
            for decoded in self._video.decode():
                decoded.time_base = self._video.time_base
                yield decoded
        except av.FFmpegError:
            self._undecoded += 1

    def _packets(self) -> Iterator[Any]:
        try:
            yield from self._file.demux()
        except av.FFmpegError:
            self._undecoded += 1

    def _display(self, is_sideways: bool) -> Display:
        aspect, codec = self._video.sample_aspect_ratio or 1, self._video.codec_context
        aspect = Fraction(aspect.numerator, aspect.denominator)
        aspect = 1 / aspect if is_sideways else aspect
        return Display(aspect, int(codec.color_primaries), int(codec.color_trc))

    def _check(self, frames: int) -> None:
        if not frames:
            raise PictureError(f"{self._name}: not a video, or an empty or damaged one")
        length = (self._file.duration or 0) / av.time_base
        if self._format in ("mov", "avi"):  # FFmpeg fits an AVI's duration to what is left of it
            ticks = self._video.frames if self._format == "avi" else self._video.duration
            length = float((ticks or 0) * self._video.time_base)
        if self._reached < length - max(SHORTFALL_SECONDS, SHORTFALL_FRAMES / self._rate):
            raise PictureError(
                f"{self._name}: the picture ends at {self._reached:.1f} s of {length:.1f} s"
            )
        if self._undecoded:
            raise PictureError(f"{self._name}: is damaged; some frames could not be read")


class _Clock:
    """Times that start at 0 and always rise, from stamps that may be missing or start again."""

    def __init__(self, step: float) -> None:
        self._step, self._last, self.origin = step, -step, 0.0

    def tell(self, stamp: float | None) -> float:
        due = self._last + self._step
        if stamp is not None and (not due or stamp - self.origin < due - LONGEST_REORDERING):
            self.origin = stamp - due
        is_usable = stamp is not None and stamp - self.origin > self._last
        self._last = stamp - self.origin if is_usable else due  # type: ignore[operator]
        return self._last


class _Sounds:
    """Gathers sound of any rate and layout as stereo."""

    def __init__(self) -> None:
        self._waiting: list[Sound] = []
        self._form: object = None
        self._end = 0.0

    def add(self, heard: av.AudioFrame) -> None:
        if self._form != (form := (heard.format.name, heard.layout.name, heard.sample_rate)):
            self._form, self._resampler = form, av.AudioResampler("fltp", "stereo", SAMPLE_RATE)
        self._end = self._end if heard.time is None else heard.time
        with suppress(av.FFmpegError):
            for part in self._resampler.resample(heard):
                self._waiting.append(Sound(self._end, part.to_ndarray()))
                self._end += part.samples / SAMPLE_RATE

    def take(self, origin: float) -> list[Sound]:
        taken, self._waiting = self._waiting, []
        return [Sound(at - origin, samples) for at, samples in taken]


def _display_matrix(frame: av.VideoFrame) -> Array:
    """A stored pixel's (x, y), times this, points to where a player shows it."""
    stored: Any = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return np.eye(2)
    return np.frombuffer(bytes(stored), np.int32).reshape(3, 3)[:2, :2]


def _upright(pixels: Pixels, matrix: Array) -> Pixels:
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        pixels, matrix = cv2.transpose(pixels), matrix[::-1]
    if matrix[0, 0] < 0:
        pixels = cv2.flip(pixels, 1)
    if matrix[1, 1] < 0:
        pixels = cv2.flip(pixels, 0)
    return np.ascontiguousarray(pixels)
