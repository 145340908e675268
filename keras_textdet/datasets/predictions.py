"""Saved detections: `res_NAME.txt` files in a folder or a zip, or the JSON lines of `detect`."""

import logging
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np

from keras_textdet.datasets import jsonl
from keras_textdet.datasets.entries import Entry
from keras_textdet.datasets.formats import RESULTS, icdar_dialect, sample_rows
from keras_textdet.datasets.labels import Dataset, Photo
from keras_textdet.datasets.pairing import Album, as_path
from keras_textdet.datasets.rows import leading_numbers, parse_rows
from keras_textdet.detections import Detections
from keras_textdet.errors import LabelError, PictureError
from keras_textdet.geometry.polygons import enclosing_quad, transform
from keras_textdet.media.files import visible_files
from keras_textdet.media.headers import read_header

log = logging.getLogger(__name__)
Scored = tuple[Entry, list[float]]


def read_predictions(path: str | os.PathLike[str], dataset: Dataset) -> list[Detections]:
    """Each photo's boxes, in the frame of its labels. As for ICDAR, no file means no boxes."""
    path = Path(path)
    if not path.exists():
        raise LabelError(f"{path}: no such file or folder")
    is_json = path.is_file() and _starts_as_json(path)
    album = Album(dataset.folder, (photo.path for photo in dataset))

    saved: dict[Path, Scored] = {}
    others = 0
    for entry, scores in jsonl.read_with_scores(path) if is_json else _results(path):
        if not (photo := album.likeliest(as_path(entry.photo), same_suffix=is_json)):
            others += 1
        elif (first := saved.setdefault(photo, (entry, scores))[0]) is not entry:
            raise LabelError(f"{entry.origin}: {photo} already has predictions in {first.origin}")
    if not saved:
        example = f"res_{dataset.photos[0].path.stem}.txt"
        raise LabelError(f"{path}: no predictions for these photos, such as {example}")
    if missing := len(dataset) - len(saved):
        log.warning("%d photos have no predictions, and count as no boxes", missing)
    if others:
        log.warning("the predictions for %d other photos are not scored", others)
    nothing: Scored = Entry("", (), ""), []
    return [_in_frame_of(photo, *saved.get(photo.path, nothing), is_json) for photo in dataset]


def _starts_as_json(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.match(rb"\W*\{", file.read(64)))


def _results(path: Path) -> Iterator[Scored]:
    """Numbers after the corners are scores, if every box in the file has one."""
    files = [file for file in _files(path) if RESULTS.photo_name(file[0].name)]
    parse_row = icdar_dialect(sample_rows((content, f"{path}/{name}") for name, content in files))
    for name, content in files:
        origin = f"{path}/{name}"
        regions = parse_rows(content, origin, parse_row)
        scores = leading_numbers([region.text.split(",")[0] for region in regions])
        if len(scores) < len(regions):
            scores = [1] * len(regions)
        photo = name.with_name(f"{RESULTS.photo_name(name.name)}.jpg")
        yield Entry(str(photo), regions, origin), scores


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
        raise LabelError(f"{path}: not a folder, JSON lines or a whole zip ({error})") from None


def _in_frame_of(photo: Photo, entry: Entry, scores: list[float], turned: bool) -> Detections:
    quads = np.reshape([enclosing_quad(region.polygon) for region in entry.regions], (-1, 4, 2))
    if turned != photo.turned:
        with suppress(PictureError):  # labels without their photos
            turning = read_header(photo.path).turning()
            quads = transform(quads, turning if photo.turned else np.linalg.inv(turning))
    return Detections(quads, np.array(scores))
