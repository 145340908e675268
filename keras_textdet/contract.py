"""What every model file carries so that its maps can be decoded with no side file."""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal, Protocol

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.errors import ModelError

FORMAT_VERSION = 2
SIDE_MULTIPLE = 32
CONTRACT_FILE = "keras_textdet.json"  # the entry that holds it, in each kind of file

Size = tuple[int, int]  # width and height
Unit = Literal["word", "line"]


@dataclass(frozen=True)
class Contract:
    """A model takes uint8 RGB, NHWC, with sides a multiple of 32, and returns `head`'s maps.

    Cells above `core_threshold` make boxes, and boxes from `threshold` up are reported.
    `frame` holds the longer and the shorter side that a large picture is first shrunk towards.
    With `mosaic`, small and doubtful text is cut out and seen again at twice the scale.
    """

    head: str
    stride: int
    unit: Unit = "word"
    threshold: float = 0.85
    core_threshold: float = 0.7
    frame: tuple[int, int] = (1280, 720)
    mosaic: bool = False
    format_version: int = FORMAT_VERSION

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> "Contract":
        if stored["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"the model has format version {stored['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}; upgrade keras-textdet"
            )
        fields: dict[str, Any] = stored | {"frame": tuple(stored["frame"])}
        fields["format_version"] = FORMAT_VERSION  # what an older one lacks has its default
        return cls(**fields)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Contract":
        return cls.from_stored(json.loads(text))

    @property
    def units(self) -> tuple[Unit, ...]:
        """The kinds of label that the model learns from. It reports the first."""
        return ("word", "line") if self.head == "ribbon" else (self.unit,)

    @property
    def only_unit(self) -> Unit | None:
        """None for a model that learns from either kind of label."""
        return self.unit if len(self.units) == 1 else None

    def fitting_scale(self, size: Size) -> float:
        """That at which a picture just covers the frame on one side. It never enlarges."""
        return min(1, max(self.frame[0] / max(size), self.frame[1] / min(size)))

    def to_json(self) -> str:
        return json.dumps(asdict(self))


class Runtime(Protocol):
    """Pixels in, float maps out. It may be called from several threads at once."""

    contract: Contract

    def __call__(self, pixels: Pixels) -> Maps: ...


class FileRuntime(Runtime, Protocol):
    """`size` is the only one that the file takes, or None if its sides are free."""

    size: Size | None
