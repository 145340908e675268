"""A video's frame, with what is needed to write it out again."""

from fractions import Fraction
from typing import NamedTuple

from keras_textdet.arrays import Array, Pixels
from keras_textdet.media.pictures import Picture

USUAL_FRAME_RATE = 25.0
SAMPLE_RATE = 48_000
UNSPECIFIED = 2  # in H.273's codes for colour


class Sound(NamedTuple):
    time: float
    samples: Array  # float32, (2, count), at `SAMPLE_RATE`


class Display(NamedTuple):
    """How to show the pixels: the width of each over its height, and H.273's codes for colour."""

    aspect: Fraction = Fraction(1)
    primaries: int = UNSPECIFIED
    transfer: int = UNSPECIFIED


class Frame(Picture):
    """One picture of a video, upright.

    Attributes:
        index: Counts from 0. A live source's dropped frames count too.
        time: In seconds from the first frame.
        rate: The video's usual number of frames a second.
        duration: How long it shows, unless the next frame comes sooner.
        sound: What was heard since the frame before, if the video has sound and it was asked for.
        is_live: Whether it comes from a source that has no end.
    """

    def __init__(self, pixels: Pixels, index: int, time: float, rate: float) -> None:
        super().__init__(pixels)
        self.index, self.time, self.rate, self.duration = index, time, rate, 1 / rate
        self.sound: list[Sound] | None = None
        self.display, self.is_live = Display(), False

    def describe(self) -> dict[str, float]:
        return {"frame": self.index, "time": round(self.time, 3), **super().describe()}


def plausible_rate(rate: float | Fraction | None) -> float:
    return float(rate) if rate and 0 < rate <= 1000 else USUAL_FRAME_RATE
