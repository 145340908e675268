"""A user's data sets, as photos to train on and photos to validate on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from keras_textdet.contract import Unit
from keras_textdet.datasets.folders import read_dataset
from keras_textdet.datasets.labels import VALIDATION_INTERVAL, Dataset
from keras_textdet.errors import LabelError

MOST_HELD_OUT = 100  # from each set; more would only make every validation slower
Splits = tuple[list[Dataset], list[Dataset]]


def read_given(sources: Sequence[Path], val: Path | None, unit: Unit | None) -> Splits:
    """The training sets, whole, and the validation set if there is one."""
    training = [read_dataset(source, unit) for source in sources]
    if not unit and {photos.unit for photos in training} == {"line"}:
        unit = "line"  # a few validation photos may have too few transcripts to tell
    return training, [read_dataset(val, unit)] if val else []


def read_splits(sources: Sequence[Path], val: Path | None, unit: Unit | None) -> Splits:
    """The sets to train on, and those to validate on. No photo is in both."""
    training, validation = read_given(sources, val, unit)
    validation = validation or [_held_out(d) for d in training]
    unseen = {photo.path.resolve() for photos in validation for photo in photos}
    training = [
        replace(d, photos=tuple(p for p in d if p.path.resolve() not in unseen)) for d in training
    ]
    if not any(map(_has_text, training)):
        raise LabelError(f"{sources[0]}: no text to learn from, outside the validation photos")
    if not any(map(_has_text, validation)):
        raise LabelError(f"{val}: no text to validate on")
    return [d for d in training if d], [d for d in validation if _has_text(d)]


def _held_out(photos: Dataset) -> Dataset:
    """Every tenth photo, thinned evenly in a large set; failing those, the first with any text."""
    thinning = -(-len(photos) // (VALIDATION_INTERVAL * MOST_HELD_OUT))
    held_out = replace(photos, photos=photos.split()[1].photos[::thinning])
    singles = (replace(photos, photos=(photo,)) for photo in photos)
    return held_out if _has_text(held_out) else next(filter(_has_text, singles), held_out)


def _has_text(photos: Dataset) -> bool:
    return any(not region.ignored for photo in photos for region in photo.regions)
