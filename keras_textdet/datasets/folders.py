"""Recognises a data set from its files, and pairs each photo with its labels."""

import logging
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from keras_textdet.datasets import icdar, td500, total_text
from keras_textdet.datasets.labels import Dataset, Photo, Region, Unit
from keras_textdet.datasets.rows import parse_rows
from keras_textdet.errors import LabelError
from keras_textdet.media.files import is_picture, natural_order, visible_files

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Format:
    file_name: str  # NAME stands for the photo's, without its extension
    unit: Unit
    parse_row: Callable[[str], Region]

    def photo_name(self, path: Path) -> str | None:
        pattern = re.escape(self.file_name).replace("NAME", "(.+)")
        match = re.fullmatch(pattern, path.name, re.IGNORECASE)
        return match[1] if match else None


FORMATS = (
    Format("gt_NAME.txt", "word", icdar.parse_row),
    Format("lines_NAME.txt", "line", icdar.parse_row),
    Format("NAME.jpg.txt", "word", total_text.parse_row),
    Format("NAME.gt", "line", td500.parse_row),
)


def read_dataset(folder: str | os.PathLike[str], prefer: Unit = "word") -> Dataset:
    """The photos and labels under a folder. `prefer` chooses where it has words and lines."""
    folder = Path(folder)
    if not folder.is_dir():
        raise LabelError(f"{folder}: no such folder")
    files = list(visible_files(folder))
    # Total-Text keeps its halves side by side, so one half is named by its photos' folder.
    files += visible_files(folder.parent / f"{folder.name.removesuffix('images')}gts")
    present = [f for f in FORMATS if any(f.photo_name(path) for path in files)]
    if not present:
        names = ", ".join(known.file_name for known in FORMATS)
        raise LabelError(f"{folder}: no label files found; expected files named {names}")
    form = min(present, key=lambda candidate: candidate.unit != prefer)
    labels = _by_name(folder, ((form.photo_name(path), path) for path in files))
    pictures = _by_name(folder, ((path.stem, path) for path in files if is_picture(path)))

    if unlabelled := sorted(pictures.keys() - labels.keys(), key=natural_order):
        raise LabelError(
            f"{pictures[unlabelled[0]]}: no label file ({len(unlabelled)} photos have none); "
            f"add {form.file_name.replace('NAME', unlabelled[0])}, empty if there is no text"
        )
    if not pictures:  # labels alone are enough to score saved predictions
        pictures = {name: folder / f"{name}.jpg" for name in labels}
    if orphans := sorted(labels.keys() - pictures.keys(), key=natural_order):
        first = labels[orphans[0]]
        log.warning("skipped %d label files that have no photo, such as %s", len(orphans), first)
    photos = (
        Photo(
            pictures[name], parse_rows(labels[name].read_bytes(), str(labels[name]), form.parse_row)
        )
        for name in sorted(pictures, key=natural_order)
    )
    return Dataset("/".join(folder.resolve().parts[-2:]), tuple(photos), form.unit)


def _by_name(folder: Path, named_files: Iterable[tuple[str | None, Path]]) -> dict[str, Path]:
    """Files from one folder only, so that a test half is never read along with a training half."""
    found: dict[str, Path] = {}
    for name, path in named_files:
        if name is None:
            continue
        first = next(iter(found.values()), path)
        if first.parent != path.parent:
            raise LabelError(
                f"{folder}: holds more than one set ({first.parent} and {path.parent}); give one"
            )
        if name in found:
            raise LabelError(f"{found[name]} and {path.name} share a name; rename one of them")
        found[name] = path
    return found
