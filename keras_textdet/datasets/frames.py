"""Fits labels to their photos: the stored frame or the EXIF-rotated one, its size and its edges."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from keras_textdet.datasets.entries import Entry, outline, require_pixels
from keras_textdet.datasets.formats import Format
from keras_textdet.datasets.labels import Photo, Region
from keras_textdet.errors import LabelError, PictureError
from keras_textdet.media.headers import Header, read_header

Size = tuple[int, int]
_THINNEST = 0.01  # pixels


def fit(entries: Mapping[Path, Entry], form: Format) -> tuple[list[Photo], list[str]]:
    """The photos, and remarks on what was put right. Only headers are read."""
    headers = {}
    for path in entries:
        with suppress(PictureError):  # `check` reports it, as does any use of the pixels
            headers[path] = read_header(path)
    turned = _turned_photos(entries, headers, form)

    photos, remarks = [], []
    for path, entry in entries.items():
        regions, size = entry.regions, None
        if not form.in_shares:
            require_pixels(entry)
        if header := headers.get(path):
            size = header.size(path in turned)
            if header.orientation > 1 and (path in turned) != form.turned and not entry.size:
                frame = (
                    "as EXIF rotates it" if path in turned else "as stored, not as EXIF rotates it"
                )
                remarks.append(f"{entry.origin}: read as labels of {path.name} {frame}")
            if form.in_shares:
                regions = _scaled(regions, (1, 1), size)
            elif entry.size and entry.size != size:
                sizes = "labelled at {}x{}, but {} is {}x{}".format(*entry.size, path, *size)
                if not _same_shape(entry.size, size):
                    raise LabelError(f"{entry.origin}: {sizes}; use the photo that was labelled")
                remarks.append(f"{entry.origin}: {sizes}, so the labels are scaled to it")
                regions = _scaled(regions, entry.size, size)
        elif form.in_shares:
            remarks.append(f"{entry.origin}: skipped, as the size of {path} cannot be read")
            continue
        photos.append(
            Photo(path, tuple(_usable(r, size, remarks) for r in regions), path in turned)
        )
    return photos, remarks


def _turned_photos(
    entries: Mapping[Path, Entry], headers: Mapping[Path, Header], form: Format
) -> set[Path]:
    """Labels are in the frame that they alone fit.

    Those that fit both are in the frame of most that do not, or else in their format's own.
    """
    fits = {
        path: _only_fit(entries[path], header)
        for path, header in headers.items()
        if header.orientation > 1
    }
    votes = Counter(fits.values())
    usual = form.turned if votes[True] == votes[False] else votes[True] > votes[False]
    return {path for path, fit in fits.items() if (usual if fit is None else fit)}


def _only_fit(entry: Entry, header: Header) -> bool | None:
    """True if the labels fit the rotated frame alone, and False if the stored one alone."""
    if header.size(True) == header.size(False):
        return None
    if entry.size:
        stored, turned = (_same_shape(entry.size, header.size(turn)) for turn in (False, True))
    else:
        centres = np.reshape([region.polygon.mean(0) for region in entry.regions], (-1, 2))
        stored, turned = (bool((centres <= header.size(turn)).all()) for turn in (False, True))
    return None if stored == turned else turned


def _same_shape(first: Size, second: Size) -> bool:
    """Equal but for scale, and the pixel that rounding may have cost either."""
    return abs(first[0] * second[1] - first[1] * second[0]) <= max(*first, *second)


def _scaled(regions: tuple[Region, ...], old: Size, new: Size) -> tuple[Region, ...]:
    scale = np.divide(new, old)
    return tuple(replace(region, polygon=outline(region.polygon * scale)) for region in regions)


def _usable(region: Region, size: Size | None, remarks: list[str]) -> Region:
    """Accents are composed, and a box that no detector could find becomes don't-care."""
    if not unicodedata.is_normalized("NFC", region.text):
        region = replace(region, text=unicodedata.normalize("NFC", region.text))
    if region.ignored:
        return region
    left, top, width, height = cv2.boundingRect(region.polygon)
    if region.height < _THINNEST:
        fault = "has no area"
    elif size and not (-width < left < size[0] and -height < top < size[1]):
        fault = "lies outside the {}x{} photo".format(*size)
    else:
        return region
    remarks.append(f"{region.origin}: the box {fault}, so it is don't-care")
    return replace(region, ignored=True)
