"""What a label file says of one photo, before the photo itself has been found."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from json import JSONDecodeError
from typing import Any

import cv2
import numpy as np

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.labels import Region
from keras_textdet.errors import LabelError

DONT_CARE = "###"
_FARTHEST = 1e8  # pixels; beyond any photo, and within what OpenCV can round


@dataclass(frozen=True, eq=False)
class Entry:
    """`photo` is a path as the file gives it, and `size` the width and height that it states."""

    photo: str
    regions: tuple[Region, ...]
    origin: str
    size: tuple[int, int] | None = None
    remarks: tuple[str, ...] = ()


def outline(coordinates: Any) -> Polygon:
    """Pairs of x and y, nested or flat, as a polygon that runs clockwise from its top left."""
    try:
        points = np.array(coordinates, np.float32).reshape(-1, 2)
    except (TypeError, ValueError):
        raise ValueError("expected the corners as pairs of numbers") from None
    corners = points.tolist()
    if not corners or not math.hypot(*chain(*corners)) < _FARTHEST:
        raise ValueError("expected the corners as pairs of numbers, in pixels")
    if len(corners) > 4 and corners[0] == corners[-1]:  # a closed ring
        points, corners = points[:-1], corners[:-1]
    if cv2.contourArea(points, oriented=True) < 0:
        points, corners = points[::-1].copy(), corners[::-1]
    ranks = [(x + y, y) for x, y in corners]
    first = ranks.index(min(ranks))
    return np.roll(points, -first, 0) if first else points


def box(left: float, top: float, right: float, bottom: float) -> Polygon:
    return outline([left, top, right, top, right, bottom, left, bottom])


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    return (int(width), int(height)) if width and height else None


@contextmanager
def faults_at(origin: str) -> Iterator[None]:
    """Whatever is wrong with a piece of JSON becomes a `LabelError` that says where it is."""
    try:
        yield
    except LabelError:
        raise
    except KeyError as error:
        raise LabelError(f"{origin}: {error} is missing") from None
    except UnicodeDecodeError:
        raise LabelError(f"{origin}: not UTF-8; save the file as UTF-8") from None
    except JSONDecodeError as error:
        line = f", line {error.lineno}" if "\n" in error.doc else ""
        near = error.doc[max(0, error.pos - 30) : error.pos + 30]
        raise LabelError(f"{origin}{line}: not valid JSON near {near!r}: {error.msg}") from None
    except ValueError as error:
        raise LabelError(f"{origin}: {error}") from None
    except (AttributeError, IndexError, TypeError) as error:
        raise LabelError(f"{origin}: not laid out as this format is ({error})") from None
