"""Saved detections: `res_NAME.txt` files in a folder or a zip, or other output of `detect`."""

import logging
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from keras_textdet.datasets import jsonl
from keras_textdet.datasets.entries import Entry, require_pixels
from keras_textdet.datasets.fields import leading_numbers
from keras_textdet.datasets.formats import JSON_LINES, LABELME, PADDLE, RESULTS, Format
from keras_textdet.datasets.jsonl import Saved
from keras_textdet.datasets.labels import Dataset, Photo
from keras_textdet.datasets.pairing import Album, as_path, existing
from keras_textdet.datasets.recognising import dialect, recognise, sample_rows
from keras_textdet.datasets.rows import parse_rows
from keras_textdet.detections import Detections
from keras_textdet.errors import LabelError, PictureError
from keras_textdet.geometry.polygons import enclosing_quad, transform
from keras_textdet.media.files import visible_files
from keras_textdet.media.headers import read_header

log = logging.getLogger(__name__)


def read_predictions(path: str | os.PathLike[str], dataset: Dataset) -> list[Detections]:
    """Each photo's boxes, in the frame of its labels. As for ICDAR, no file means no boxes."""
    path = existing(path)
    form, records = _read(path)
    album = Album(dataset.folder, (photo.path for photo in dataset))

    saved: dict[Path, Saved] = {}
    others = 0
    for record in records:
        entry = record.entry
        if not (photo := album.likeliest(as_path(entry.photo), same_suffix=form is not RESULTS)):
            others += 1
        elif (first := saved.setdefault(photo, record).entry) is not entry:
            raise LabelError(f"{entry.origin}: {photo} already has predictions in {first.origin}")
    if not saved:
        example = f"res_{dataset.photos[0].path.stem}.txt"
        raise LabelError(f"{path}: no predictions for these photos, such as {example}")
    if missing := len(dataset) - len(saved):
        log.warning("%d photos have no predictions, and count as no boxes", missing)
    if others:
        log.warning("the predictions for %d other photos are not scored", others)
    nothing = _saved(Entry("", (), ""))
    return [_in_frame_of(photo, saved.get(photo.path, nothing), form.turned) for photo in dataset]


def _read(path: Path) -> tuple[Format, Iterable[Saved]]:
    """In any format that `textdet detect` writes."""
    if path.is_file() and _starts_as_json(path):
        return JSON_LINES, jsonl.read_saved(path)
    files = list(visible_files(path)) if path.is_dir() else [path]
    if path.is_file() or not any(RESULTS.photo_name(file.name) for file in files):
        groups = recognise(files, ())
        if JSON_LINES in groups:
            return JSON_LINES, chain.from_iterable(map(jsonl.read_saved, groups[JSON_LINES]))
        for form in (form for form in (PADDLE, LABELME) if form in groups):
            return form, (_saved(entry) for file in groups[form] for entry in form.read(file))
    return RESULTS, _results(path)


def _starts_as_json(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"\W*\{", file.read(64)))


def _saved(entry: Entry, scores: list[float] | None = None) -> Saved:
    quads = [enclosing_quad(region.polygon) for region in entry.regions]
    return Saved(entry, quads, scores or [1] * len(quads))


def _results(path: Path) -> Iterator[Saved]:
    """Numbers after the corners are scores if every box has one, and text otherwise."""
    files = [file for file in _files(path) if RESULTS.photo_name(file[0].name)]
    rows = sample_rows((content, f"{path}/{name}") for name, content in files)
    parse_row = dialect(RESULTS, rows).parse_row
    entries, scores = [], []
    for name, content in files:
        origin = f"{path}/{name}"
        photo = name.with_name(f"{RESULTS.photo_name(name.name)}.jpg")
        entries.append(entry := Entry(str(photo), parse_rows(content, origin, parse_row), origin))
        require_pixels(entry)
        scores.append(leading_numbers([region.text.split(",")[0] for region in entry.regions]))
    are_scores = sum(map(len, scores)) == sum(len(entry.regions) for entry in entries)
    return map(_saved, entries, scores) if are_scores else map(_saved, entries)


def _files(path: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    if path.is_dir():
        for file in visible_files(path):
            if file.suffix.lower() == ".txt":
                yield as_path(str(file.relative_to(path))), file.read_bytes()
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                if member.lower().endswith(".txt"):
                    yield as_path(member), archive.read(member)
    except zipfile.BadZipFile as error:
        raise LabelError(
            f"{path}: not a folder, JSON lines, a Label.txt or a whole zip ({error})"
        ) from None


def _in_frame_of(photo: Photo, saved: Saved, turned: bool) -> Detections:
    curves: Any = [r.polygon if len(r.polygon) != 4 else None for r in saved.entry.regions]
    curves = curves if any(curve is not None for curve in curves) else None
    found = Detections(np.array(saved.quads), np.array(saved.scores), curves)
    if turned != photo.turned:
        with suppress(PictureError):  # labels without their photos
            turning = read_header(photo.path).turning()
            matrix = turning if photo.turned else np.linalg.inv(turning)
            return found.moved(lambda points: transform(points, matrix))
    return found
