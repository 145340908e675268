"""From a picture's labels to the maps that a model's loss compares its own with."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from keras_textdet.arrays import Array, Maps, Polygon
from keras_textdet.contract import SIDE_MULTIPLE, Contract, Unit
from keras_textdet.datasets.labels import Region, ignored_mask
from keras_textdet.heads import HEADS
from keras_textdet.heads.labels import Labels
from keras_textdet.sampling.units import ByUnit, in_both_units

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


def targets(
    model: "TextModel",
    shape: Sequence[int],
    polygons: Sequence[Polygon] | Array,
    ignored: Sequence[bool] | Array | None = None,
    unit: Unit | None = None,
) -> Maps:
    """The model's targets for one picture, whose `shape` starts with its height and width.

    Args:
        polygons: Each is (K, 2), as x and y in pixels. One of no area is padding, and is left out.
        ignored: True for each polygon that is don't-care.
        unit: Whether they are words or lines, for a model that learns from both.
    """
    contract, (height, width) = model.contract, shape[:2]
    unit = unit or contract.unit
    if height % SIDE_MULTIPLE or width % SIDE_MULTIPLE:
        raise ValueError(
            f"a picture's sides must be multiples of {SIDE_MULTIPLE}; received {width}x{height}"
        )
    if unit not in contract.units:
        raise ValueError(f"unit must be one of {contract.units}; received {unit!r}")
    flags = [False] * len(polygons) if ignored is None else ignored
    pairs = zip((np.asarray(polygon, np.float32) for polygon in polygons), flags, strict=True)
    regions = [Region(p, ignored=bool(flag)) for p, flag in pairs if np.ptp(p, axis=0).all()]
    labels = in_both_units(regions, unit) if contract.units[1:] else {unit: regions}
    return encode(labels, (height, width), contract, model.heads)


def encode(
    regions: ByUnit, shape: tuple[int, int], contract: Contract, heads: Sequence[str] = ()
) -> Maps:
    """The targets of `heads` or, without any, of the contract's."""

    def labelled(unit: Unit, lines: Labels | None = None) -> Labels:
        polygons = [region.polygon for region in regions[unit]]
        directed = np.array([region.directed for region in regions[unit]], bool)
        ignored = ignored_mask(regions[unit])
        return Labels(polygons, ignored, shape, contract.stride, directed, lines)

    reported, *others = contract.units
    labels = labelled(reported, *(labelled(unit) for unit in others))
    maps: Maps = {}
    for head in heads or [contract.head]:
        maps |= HEADS[head].encode(labels)
    return maps
