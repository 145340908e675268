"""Pictures from which int8 learns the range of each activation."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.contract import Contract, Size
from keras_textdet.errors import ExportError
from keras_textdet.media.files import is_picture, visible_files
from keras_textdet.media.pictures import PictureSource, open_picture, read_pages
from keras_textdet.runtimes.tiling import LARGEST_TILE, padded, tiles

Pictures = PictureSource | Iterable[PictureSource]
MOST_PICTURES = 32  # more only widen the ranges
# With black and white among the pictures, pixels go into the network as they are.
FULL_RANGE = np.linspace(0, 255, 32 * 32 * 3).astype(np.uint8).reshape(32, 32, 3)


def calibration_pictures(sources: Pictures, contract: Contract) -> list[Pixels]:
    """An even sample of pictures and of folders' pictures, shrunk as a detector would see them."""
    found = list(_each_picture(sources))
    if not found:
        raise ExportError("int8 needs calibration pictures; received none")
    chosen = np.linspace(0, len(found) - 1, min(len(found), MOST_PICTURES)).round().astype(int)
    return [_framed(found[index], contract) for index in chosen]


def model_inputs(pictures: Iterable[Pixels], size: Size | None) -> Iterator[Pixels]:
    """Batches of one, that a model of `size` takes."""
    for pixels in pictures:
        if size:
            yield from (window[None] for window, _, _ in tiles(pixels, size))
        else:
            yield padded(pixels)[None]


def _each_picture(sources: Any) -> Iterator[PictureSource]:
    if isinstance(sources, str | os.PathLike) and os.path.isdir(sources):
        paths = list(filter(is_picture, visible_files(Path(sources))))
        if not paths:
            raise ExportError(f"{sources}: holds no pictures to calibrate on")
        yield from paths
    elif isinstance(sources, str | bytes) or not _is_collection(sources):
        yield sources
    else:
        for source in sources:
            yield from _each_picture(source)


def _is_collection(sources: object) -> bool:
    return sources.ndim == 4 if isinstance(sources, np.ndarray) else isinstance(sources, Iterable)


def _framed(source: PictureSource, contract: Contract) -> Pixels:
    picture = (
        next(read_pages(source)) if isinstance(source, str | os.PathLike) else open_picture(source)
    )
    scale = contract.fitting_scale(picture.size)
    width, height = (max(1, round(side * scale)) for side in picture.size)
    return picture.resized(width, height)[:LARGEST_TILE, :LARGEST_TILE]
