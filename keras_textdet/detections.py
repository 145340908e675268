"""The result of detecting, and its JSON form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon, Quads
from keras_textdet.geometry.lines import Lines
from keras_textdet.geometry.order import Order, reading_order
from keras_textdet.geometry.polygons import side_lengths, tightest_rectangle
from keras_textdet.geometry.ribbons import as_read, curve_through
from keras_textdet.media.crops import MARGIN, UPRIGHT_ASPECT, WIDEST_MARGIN, crop
from keras_textdet.media.drawing import outline
from keras_textdet.media.pictures import PictureSource, read_picture
from keras_textdet.media.recognition import Recogniser, default_recogniser, joined


def _form(key: str, dtype: type, digits: int | None = None) -> dict[str, Any]:
    """How a field is held, and the `key` under which JSON gives it, rounded to `digits`."""
    return {"key": key, "dtype": dtype, "digits": digits}


@dataclass(frozen=True, eq=False)
class Detections:
    """Parallel arrays with an entry for each box. What a model or a source cannot give is None.

    Attributes:
        quads: (N, 4, 2), as x and y, clockwise from the top left.
        scores: From 0 to 1.
        curves: The outline (K, 2) of curved text, and None for straight text. See `polygons`.
        angles: The direction of reading, in degrees clockwise from left-to-right, from 0 to 360.
        line_ids: The line that each word belongs to.
        track_ids: The number that a word keeps from frame to frame.
        texts: What each box says.
    """

    quads: Quads = field(metadata=_form("quad", np.float32, 1))
    scores: Array = field(metadata=_form("score", np.float32, 3))
    curves: Array | None = field(default=None, metadata=_form("polygon", object, 1))
    angles: Array | None = field(default=None, metadata=_form("angle", np.float32, 1))
    line_ids: Array | None = field(default=None, metadata=_form("line", np.int64))
    track_ids: Array | None = field(default=None, metadata=_form("track", np.int64))
    texts: Array | None = field(default=None, metadata=_form("text", object))

    def __post_init__(self) -> None:
        for name, values in self._columns().items():
            object.__setattr__(self, name, _as_column(values, _FORMS[name]["dtype"]))
        if not self.quads.size:
            object.__setattr__(self, "quads", self.quads.reshape(0, 4, 2))
        if self.scores.ndim != 1 or self.quads.shape != (len(self), 4, 2):
            raise ValueError(
                "expected quads (N, 4, 2) and scores (N,); "
                f"received {self.quads.shape}, {self.scores.shape}"
            )
        for name, values in self._columns().items():
            if values.shape[:1] != (len(self),):
                raise ValueError(f"expected {len(self)} {name}; received {values.shape}")

    def _columns(self) -> dict[str, Array]:
        return {name: values for name in _FORMS if (values := getattr(self, name)) is not None}

    @property
    def polygons(self) -> list[Polygon]:
        """Each box's outline (K, 2): it follows curved text, and is the quad for straight text."""
        if self.curves is None:
            return list(self.quads)
        pairs = zip(self.quads, self.curves, strict=True)
        return [quad if curve is None else curve for quad, curve in pairs]

    @property
    def ribbons(self) -> list[Polygon]:
        """The same outlines, each from the top of its first letter."""
        return replace(self, quads=as_read(self.quads, self.angles, UPRIGHT_ASPECT)).polygons

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[Polygon, float]]:
        return zip(self.quads, self.scores.tolist(), strict=True)

    def __getitem__(self, index: Any) -> "Detections":
        """The boxes picked by a mask, a slice, an index or a list of indices."""
        rows = np.arange(len(self))[index].reshape(-1)
        return Detections(**{name: values[rows] for name, values in self._columns().items()})

    def __add__(self, other: "Detections") -> "Detections":
        """Both sets of boxes, with the fields that both have. Ids are not renumbered."""
        if not (len(self) and len(other)):
            return other if len(other) else self
        ours, theirs = self._columns(), other._columns()
        if "curves" in ours | theirs:  # with none, all its text is straight
            ours.setdefault("curves", np.full(len(self), None))
            theirs.setdefault("curves", np.full(len(other), None))
        shared = ours.keys() & theirs.keys()
        return Detections(**{name: np.concatenate([ours[name], theirs[name]]) for name in shared})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Detections):
            return False
        return self._boxes(rounded=False) == other._boxes(rounded=False)

    def to_json(self) -> list[dict[str, Any]]:
        """A dictionary for each box, ready for `json.dumps`, as `textdet detect` prints them."""
        return self._boxes(rounded=True)

    def _boxes(self, rounded: bool) -> list[dict[str, Any]]:
        boxes: list[dict[str, Any]] = [{} for _ in range(len(self))]
        for name, values in self._columns().items():
            key, digits = _FORMS[name]["key"], _FORMS[name]["digits"] if rounded else None
            for box, value in zip(boxes, _plain(values, digits), strict=True):
                if value is not None:
                    box[key] = value
        return boxes

    def moved(self, move: Callable[[Array], Array]) -> "Detections":
        """The boxes with a function applied to their points, (..., 2). `angles` are kept."""
        curves: Any = self.curves
        if curves is not None:
            curves = [c if c is None else move(c).astype(np.float32) for c in curves]
        return replace(self, quads=move(self.quads), curves=curves)

    def line_members(self, order: Order = "rows", *, rtl: bool = False) -> Lines:
        """The indices of each line's words, in the order of `lines`.

        Args:
            order: `"rows"` reads across the page, and `"columns"` each column to its end.
            rtl: Read from right to left, as Arabic and Hebrew are.
        """
        return reading_order(self.quads, self.angles, self.line_ids, order, rtl)

    def in_reading_order(self, order: Order = "rows", rtl: bool = False) -> "Detections":
        """The words line by line, with `line_ids` renumbered in that order."""
        lines = self.line_members(order, rtl=rtl)
        words = self[[word for line in lines for word in line]]
        if self.line_ids is None:
            return words
        return replace(words, line_ids=np.arange(len(lines)).repeat([len(line) for line in lines]))

    def lines(self, order: Order = "rows", *, rtl: bool = False) -> "Detections":
        """A box for each line, in reading order, with its words' mean score and joined text."""
        lines, polygons = self.line_members(order, rtl=rtl), self.polygons
        quads, curves = [], []
        for line in lines:
            if len(line) == 1:
                quads.append(self.quads[line[0]])
                curves.append(None if self.curves is None else self.curves[line[0]])
            else:
                words = [polygons[word] for word in line]
                quads.append(tightest_rectangle(np.concatenate(words)))
                curves.append(curve_through(words[::-1] if rtl else words))
        columns: dict[str, Any] = {"scores": [self.scores[line].mean() for line in lines]}
        if any(curve is not None for curve in curves):
            columns["curves"] = curves
        if self.angles is not None:
            headings = side_lengths(self.quads).max(1) * np.exp(1j * np.radians(self.angles))
            angles = np.angle([headings[line].sum() for line in lines], deg=True)
            columns["angles"] = angles.round(3) % 360
        if self.line_ids is not None:
            columns["line_ids"] = np.arange(len(lines))
        if self.texts is not None:
            columns["texts"] = [joined(self.texts[line].tolist()) for line in lines]
        return Detections(np.array(quads), **columns)

    def draw(self, picture: PictureSource) -> Pixels:
        """A copy of the picture with the polygons outlined, in a colour for each track."""
        return outline(read_picture(picture), self.polygons, self.track_ids)

    def crops(self, picture: PictureSource, margin: float = MARGIN) -> list[Pixels]:
        """Each box cut out, upright and unbent, with a `margin` in shares of its thickness."""
        if not 0 <= margin <= WIDEST_MARGIN:
            raise ValueError(f"margin must be from 0 to {WIDEST_MARGIN}; received {margin!r}")
        pixels = read_picture(picture)
        return [crop(pixels, ribbon, margin) for ribbon in self.ribbons]

    def read(self, picture: PictureSource, recogniser: Recogniser | None = None) -> "Detections":
        """The boxes with their `texts`. A `recogniser` takes a list of crops, and gives strings."""
        recogniser = recogniser or default_recogniser()
        texts: Any = list(recogniser(self.crops(picture))) if len(self) else []
        return replace(self, texts=texts)


_FORMS = {column.name: column.metadata for column in fields(Detections)}


def _as_column(values: Any, dtype: type) -> Array:
    if dtype is object and getattr(values, "shape", None) != (len(values),):
        return np.fromiter(values, object, len(values))  # outlines of one length stay apart
    return np.asarray(values, dtype)


def _plain(values: Any, digits: int | None) -> Any:
    """Python's own numbers and lists, in place of NumPy's."""
    if not isinstance(values, np.ndarray):
        return values
    if values.dtype == object:
        return [_plain(value, digits) for value in values]
    return (values if digits is None else values.astype(float).round(digits)).tolist()
