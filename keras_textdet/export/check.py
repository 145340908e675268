"""Whether an export finds what its source does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont

from keras_textdet.arrays import Array, Maps, Pixels
from keras_textdet.contract import Contract, Runtime, Size
from keras_textdet.detections import Detections
from keras_textdet.detector import Detector
from keras_textdet.errors import ExportError
from keras_textdet.export.settings import Precision
from keras_textdet.geometry.polygons import ious, to_shapes
from keras_textdet.inference.passes import decode
from keras_textdet.runtimes.tiling import tiles

SIZES = (640, 384), (352, 512)
WORDS = "Fresh BREAD daily Open 0935 EXIT Market street SALE Coffee 24h Platform North".split()
MOST_USER_PICTURES = 4
SCORE_SLACK = 0.08  # a box whose score moves no more is not lost, even across the threshold


@dataclass(frozen=True)
class Tolerance:
    least_iou: float  # for two boxes to be the same
    lost_share: float  # of the boxes
    map_error: float


TOLERANCES: dict[Precision, Tolerance] = {
    "fp32": Tolerance(0.9, 0.05, 0.005),
    "fp16": Tolerance(0.8, 0.1, 0.03),
    "int8": Tolerance(0.5, 0.2, 0.25),
}


@dataclass(frozen=True)
class Agreement:
    """Of the `boxes` that either model found at one size, `same` were found by both.

    `map_error` is the mean difference in the worst map, as a share of its values where those are
    over 1. It tells even when a model finds no text. A server gives no maps, and has None.
    """

    size: Size
    boxes: int
    same: int
    mean_iou: float
    map_error: float | None

    def __str__(self) -> str:
        served = self.map_error is None
        place = "{}x{}".format(*self.size) + " served" * served
        boxes = f"{self.same} of {self.boxes} boxes agree" if self.boxes else "no boxes to compare"
        overlap = f", mean IoU {self.mean_iou:.3f}" if self.same else ""
        maps = "" if served else f"; maps differ by {self.map_error:.2g}"
        return f"{place}: {boxes}{overlap}{maps}"


def check_maps(
    source: Runtime, exported: Runtime, precision: Precision, pictures: Sequence[Pixels] = ()
) -> list[Agreement]:
    """Compares maps and their boxes, on drawn signs and the middles of a few of `pictures`."""
    contract, tolerance, agreements = source.contract, TOLERANCES[precision], []
    if exported.contract != contract:
        raise ExportError("the export lost its contract, and was not kept")
    for size in SIZES:
        pairs, errors = [], []
        for pixels in (signs(size), *(_middle(p, size) for p in pictures[:MOST_USER_PICTURES])):
            expected, maps = source(pixels), exported(pixels)
            _ensure_comparable(expected, maps)
            pairs.append((_boxes(expected, contract), _boxes(maps, contract)))
            errors.append([_error(maps[name], expected[name]) for name in expected])
        map_error = float(np.mean(errors, 0).max())
        agreement = _compare(size, pairs, contract.threshold, tolerance.least_iou, map_error)
        most_lost = max(1, tolerance.lost_share * agreement.boxes)
        if agreement.boxes - agreement.same > most_lost or map_error > tolerance.map_error:
            advice = "; calibrate on pictures like those it will see, or use fp16"
            raise ExportError(
                f"the export differs from its model, and was not kept ({agreement})"
                + advice * (precision == "int8")
            )
        agreements.append(agreement)
    return agreements


def check_served(detector: Detector, serve: Callable[[Pixels], Detections]) -> list[Agreement]:
    """Compares a server's boxes with a detector's. Their rules differ, so none is refused."""
    pairs = {size: (detector(signs(size)), serve(signs(size))) for size in SIZES}
    least_iou = TOLERANCES["int8"].least_iou
    return [_compare(size, [pairs[size]], detector.threshold, least_iou, None) for size in SIZES]


def _compare(
    size: Size,
    pairs: list[tuple[Detections, Detections]],
    threshold: float,
    least_iou: float,
    map_error: float | None,
) -> Agreement:
    """The export's boxes are the second of each pair."""
    nearest = []
    for expected, found in pairs:
        extra = _best_ious(found, expected, threshold)
        nearest += [*_best_ious(expected, found, threshold), *extra[extra < least_iou]]
    same = [iou for iou in nearest if iou >= least_iou]
    return Agreement(size, len(nearest), len(same), float(np.mean(same or [0])), map_error)


def _ensure_comparable(expected: Maps, maps: Maps) -> None:
    if _shapes(maps) != _shapes(expected):
        raise ExportError(f"the export gives {_shapes(maps)}, not {_shapes(expected)}")
    for owner, each in (("model", expected), ("export", maps)):
        if not all(np.isfinite(values).all() for values in each.values()):
            raise ExportError(f"the {owner} gives NaN or infinity, so the export was not kept")


def _shapes(maps: Maps) -> dict[str, tuple[int, ...]]:
    return {name: values.shape for name, values in maps.items()}


def _error(values: Array, expected: Array) -> float:
    return float(abs(values - expected).mean() / max(1, abs(expected).mean()))


def _boxes(maps: Maps, contract: Contract) -> Detections:
    found = decode(maps, contract, contract.threshold)
    return found[found.scores >= contract.threshold - SCORE_SLACK]


def _best_ious(boxes: Detections, others: Detections, threshold: float) -> Array:
    """For each box that would be reported, its IoU with the nearest of the others."""
    boxes = boxes[(boxes.scores >= threshold) & (shapely.area(to_shapes(boxes.quads)) > 0)]
    is_rival = others.scores >= np.minimum(threshold, boxes.scores[:, None] - SCORE_SLACK)
    return np.max(ious(to_shapes(boxes.quads), to_shapes(others.quads)) * is_rival, 1, initial=0)


@cache
def signs(size: Size) -> Pixels:
    """Rows of words, in several sizes and colours, and a little tilted."""
    random = np.random.default_rng(size)
    image = Image.new("RGB", size)
    draw = ImageDraw.Draw(image)
    for row, top in enumerate(range(0, size[1], 64)):
        colours = [tuple(random.integers(*span, 3).tolist()) for span in ((0, 80), (170, 256))]
        ink, ground = colours[:: -1 if row % 2 else 1]
        draw.rectangle((0, top, size[0], top + 64), ground)
        for left in range(24, size[0] - 120, 160):
            font = ImageFont.load_default(int(random.integers(20, 32)))
            draw.text((left, top + 16), random.choice(WORDS), ink, font)
    return np.asarray(image.rotate(3, Image.Resampling.BICUBIC, fillcolor="grey"))


def _middle(pixels: Pixels, size: Size) -> Pixels:
    top, left = np.subtract(pixels.shape[:2], size[::-1]).clip(0) // 2
    return next(tiles(pixels[top:, left:], size))[0]
