"""The result of detecting."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from keras_textdet.arrays import Array, Pixels, Polygon, Quads
from keras_textdet.geometry.lines import group_lines
from keras_textdet.geometry.polygons import enclosing_quad
from keras_textdet.media import drawing
from keras_textdet.media.pictures import PictureSource, read_picture


@dataclass(frozen=True, eq=False)
class Detections:
    """`quads` is (N, 4, 2), as x and y, clockwise from the top left; `scores` is (N,), 0 to 1."""

    quads: Quads
    scores: Array

    def __post_init__(self) -> None:
        quads, scores = np.asarray(self.quads, np.float32), np.asarray(self.scores, np.float32)
        if not quads.size:
            quads = quads.reshape(0, 4, 2)
        if scores.ndim != 1 or quads.shape != (len(scores), 4, 2):
            raise ValueError(
                f"expected quads (N, 4, 2) and scores (N,); received {quads.shape}, {scores.shape}"
            )
        object.__setattr__(self, "quads", quads)
        object.__setattr__(self, "scores", scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[tuple[Polygon, float]]:
        return zip(self.quads, self.scores.tolist(), strict=True)

    def __getitem__(self, index: Any) -> "Detections":
        """The boxes picked by a mask, a slice, an index or a list of indices."""
        return Detections(self.quads[index].reshape(-1, 4, 2), self.scores[index].reshape(-1))

    def __add__(self, other: "Detections") -> "Detections":
        quads = np.concatenate([self.quads, other.quads])
        return Detections(quads, np.concatenate([self.scores, other.scores]))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Detections)
            and np.array_equal(self.quads, other.quads)
            and np.array_equal(self.scores, other.scores)
        )

    def in_reading_order(self) -> "Detections":
        """Rows from the top, each from the left, with the words of a line kept together."""
        return self[[word for line in group_lines(self.quads) for word in line]]

    def lines(self) -> "Detections":
        """A box for each line of words, in reading order, with the mean of their scores."""
        lines = group_lines(self.quads)
        quads = [enclosing_quad(self.quads[line].reshape(-1, 2)) for line in lines]
        return Detections(np.array(quads), np.array([self.scores[line].mean() for line in lines]))

    def draw(self, picture: PictureSource) -> Pixels:
        """A copy of the picture with the boxes outlined."""
        return drawing.outline(read_picture(picture), self.quads)

    def crops(self, picture: PictureSource) -> list[Pixels]:
        """Each box cut out and straightened, ready for a recogniser."""
        pixels = read_picture(picture)
        return [drawing.straightened(pixels, quad) for quad in self.quads]
