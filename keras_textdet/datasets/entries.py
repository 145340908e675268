"""What a label file says of one photo, before the photo itself has been found."""

import math
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from json import JSONDecodeError
from typing import Any
from xml.etree.ElementTree import ParseError

import cv2
import numpy as np

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.labels import Region
from keras_textdet.errors import LabelError

DONT_CARE = "###"
_LEAST_PIXELS = 2
_FARTHEST = 1e8  # pixels; beyond any photo, and within what OpenCV can round
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes"), True)
_FLAGS |= dict.fromkeys(("0", "0.0", "false", "no", "none", ""), False)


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
        points = np.array(coordinates, float).reshape(-1, 2)
    except (OverflowError, TypeError, ValueError):
        raise ValueError("expected the corners as pairs of numbers") from None
    if not points.size or not math.hypot(*points.ravel().tolist()) < _FARTHEST:
        raise ValueError("expected the corners as pairs of numbers, in pixels")
    points = points.astype(np.float32)
    corners = points.tolist()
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
    size = round(finite(width or 0, "the width")), round(finite(height or 0, "the height"))
    return size if min(size) > 0 else None


def finite(value: Any, name: str) -> float:
    with suppress(OverflowError, TypeError, ValueError):
        if math.isfinite(number := float(value)):
            return number
    raise ValueError(f"{name} must be a number; found {value!r}")


def keyword(value: Any) -> str:
    """A word of the format's own, however it was typed."""
    return unicodedata.normalize("NFKC", str(value)).strip().casefold()


def flag(item: dict[str, Any], name: str) -> bool:
    """Tools and spreadsheets save flags as text, and "false" must not count as true."""
    if (value := _FLAGS.get(keyword(item.get(name)))) is None:
        raise ValueError(f"'{name}' must be true or false; found {item[name]!r}")
    return value


def require_pixels(entry: Entry) -> None:
    polygons = [region.polygon for region in entry.regions]
    if all(p.max() < _LEAST_PIXELS for p in polygons) and any((p % 1).any() for p in polygons):
        raise LabelError(
            f"{entry.origin}: the corners are shares of the photo's size, but this format takes "
            "pixels; multiply them by its width and height"
        )


@contextmanager
def faults_at(origin: str) -> Iterator[None]:
    """Whatever is wrong with JSON or XML becomes a `LabelError` that says where it is."""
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
    except ParseError as error:
        raise LabelError(f"{origin}: not valid XML: {error}") from None
    except ValueError as error:
        raise LabelError(f"{origin}: {error}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError) as error:
        raise LabelError(f"{origin}: not laid out as this format is ({error})") from None
