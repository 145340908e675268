"""Video out, as H.264 that browsers play. It holds pixels, sound if asked, and nothing else."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels
from keras_textdet.errors import OutputError, PictureError
from keras_textdet.media.frames import SAMPLE_RATE, Frame, Sound
from keras_textdet.media.saving import blaming, whole_file
from keras_textdet.media.video import read_frames

TICK = Fraction(1, 90_000)
BT709, LIMITED_RANGE = 1, 1
LONGEST_SLIP = 0.05  # seconds by which sound may stray before it is cut or padded
QUALITY = {"preset": "superfast", "crf": "21"}
# Each second is a fragment that plays without the rest, and is written at once.
FRAGMENTS = {
    "movflags": "empty_moov+default_base_moof",
    "frag_duration": "1000000",
    "flush_packets": "1",
}


@contextmanager
def writing_video(path: Path, first: Frame, with_sound: bool) -> Iterator["VideoWriter"]:
    """A file's copy appears when it is whole. A recording grows in place, and always plays."""
    with _recording(path) if first.is_live else whole_file(path) as place:
        with _named_faults(path):
            writer = VideoWriter(place, path, first, with_sound)
        try:
            yield writer
        except BaseException:
            with suppress(OutputError):  # the first fault is the one to report
                writer.close()
            raise
        writer.close()


class VideoWriter:
    """An MP4 at the first frame's size. Faults are reported under `name`."""

    def __init__(self, path: Path, name: Path, first: Frame, with_sound: bool) -> None:
        options = FRAGMENTS if first.is_live else {"movflags": "faststart"}
        self._file = av.open(str(path.absolute()), "w", "mp4", container_options=dict(options))
        self._name, self._size, self._start = name, first.size, first.time
        tuning = {"tune": "zerolatency"} if first.is_live else {}
        rate = Fraction(first.rate).limit_denominator(1001)
        self._video: Any = self._file.add_stream("libx264", rate, QUALITY | tuning)
        codec = self._video.codec_context
        codec.width, codec.height = (side + side % 2 for side in first.size)  # as yuv420p needs
        codec.pix_fmt, codec.colorspace, codec.color_range = "yuv420p", BT709, LIMITED_RANGE
        codec.sample_aspect_ratio, codec.color_primaries, codec.color_trc = first.display
        codec.time_base = self._video.time_base = TICK
        codec.thread_type = "SLICE" if first.is_live else "AUTO"
        self._audio: Any = None
        if with_sound and first.sound is not None:
            self._audio = self._file.add_stream("aac", SAMPLE_RATE, layout="stereo")
            self._audio.codec_context.bit_rate = 160_000
        self._converter = av.video.reformatter.VideoReformatter()
        self._durations: dict[int, int] = {}  # of the frames that the encoder still holds
        self._tick, self._samples = -1, 0

    def write(self, pixels: Pixels, frame: Frame) -> None:
        """The pixels in place of the frame's own, at its time and with its sound."""
        if frame.size != self._size:
            pixels = cv2.resize(pixels, self._size, interpolation=cv2.INTER_AREA)
        right, below = (side % 2 for side in self._size)
        if right or below:
            pixels = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE)
        picture = av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(pixels), "rgb24")
        picture = self._converter.reformat(
            picture, format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
        )
        self._tick = max(self._tick + 1, round((frame.time - self._start) / TICK))
        picture.pts, picture.time_base = self._tick, TICK
        self._durations[self._tick] = round(frame.duration / TICK)
        with _named_faults(self._name):
            self._encode(picture)
            for sound in (self._audio and frame.sound) or ():
                self._add(sound)

    def close(self) -> None:
        with _named_faults(self._name), closing(self._file):
            self._encode(None)
            if self._audio:
                self._file.mux(self._audio.encode(None))

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._video.encode(picture):
            packet.duration = self._durations.pop(packet.pts)
            self._file.mux(packet)

    def _add(self, sound: Sound) -> None:
        """Silence fills a gap and an overlap is cut, so that sound stays with the picture."""
        gap = round((sound.time - self._start) * SAMPLE_RATE) - self._samples
        if self._samples and abs(gap) < LONGEST_SLIP * SAMPLE_RATE:
            gap = 0
        for done in range(0, gap, SAMPLE_RATE):
            self._play(np.zeros((2, min(SAMPLE_RATE, gap - done)), np.float32))
        if (samples := sound.samples[:, max(0, -gap) :]).size:
            self._play(np.ascontiguousarray(samples))

    def _play(self, samples: Array) -> None:
        part = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
        part.sample_rate, part.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
        part.pts, self._samples = self._samples, self._samples + part.samples
        self._file.mux(self._audio.encode(part))


@contextmanager
def _recording(path: Path) -> Iterator[Path]:
    """What was recorded before a fault is kept, unless none of it plays."""
    with blaming(path, path):
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield path
    except OutputError:
        try:
            with closing(read_frames(path)) as frames:
                next(frames)
        except PictureError:
            path.unlink(missing_ok=True)
        raise


@contextmanager
def _named_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror}") from error
