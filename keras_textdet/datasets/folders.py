"""Reads a data set: finds its label files, and pairs each photo with its labels."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from keras_textdet.contract import Unit
from keras_textdet.datasets import frames
from keras_textdet.datasets.entries import Entry
from keras_textdet.datasets.formats import (
    DOCUMENTS,
    LINES,
    NAMESAKES,
    ROWS,
    WORDS,
    Format,
    Rows,
)
from keras_textdet.datasets.labels import Dataset, transcribed_unit
from keras_textdet.datasets.pairing import Album, as_path, existing, split_named
from keras_textdet.datasets.recognising import recognise
from keras_textdet.errors import LabelError
from keras_textdet.media.files import is_picture, natural_order, visible_files

log = logging.getLogger(__name__)
Entries = dict[Path, Entry]
MOST_WARNINGS = 5
_LABEL_FOLDERS = ("labels", "gts", "gt", "annotations")
# How the names of a folder of photos and of its folder of labels end.
_FOLDER_PAIRS = (
    *(("images", labels) for labels in _LABEL_FOLDERS),
    ("Images", "Groundtruth/Polygon"),  # Total-Text
    ("Images", "txt_format"),
    ("train_images", "ctw1500_train_labels"),
    ("test_images", "ctw1500_test_labels"),
)


def read_dataset(source: str | os.PathLike[str], prefer: Unit | None = None) -> Dataset:
    """The photos and labels under a folder, or those of one label file.

    `prefer` chooses where a set has words and lines, and is the unit of a set that does not say.
    Without it, words are chosen, and a set that does not say is told by its transcripts.
    """
    source = existing(source)
    if source.suffix.lower() in (".yaml", ".yml") and source.is_file():  # YOLO's, at the top
        source = source.parent
    album, groups = _survey(source)
    form = _choose(source, groups, prefer or "word")
    _refuse_several_sets(source, album, form, groups[form])

    entries, orphans = _pair(album, form, groups[form])
    remarks = [remark for entry in (entries | orphans).values() for remark in entry.remarks]
    if entries:
        remarks += [f"{entry.origin}: skipped, as it has no photo" for entry in orphans.values()]
        remarks += _settle_unlabelled(album, form, entries) if source.is_dir() else []
    elif not orphans:
        raise LabelError(f"{source}: lists no photos")
    elif form.in_shares or (source.is_dir() and album.by_name):
        path, entry = next(iter(orphans.items()))
        raise LabelError(f"{entry.origin}: cannot find its photo, {path.stem}, or any other's")
    else:  # labels alone are enough to score saved predictions
        entries = orphans
    order = sorted(entries, key=lambda p: (natural_order(str(p.parent)), natural_order(p.stem)))
    photos, corrections = frames.fit({path: entries[path] for path in order}, form)
    if not photos:
        raise LabelError(corrections[0])
    remarks += corrections

    for remark in remarks[:MOST_WARNINGS]:
        log.warning("%s", remark)
    if len(remarks) > MOST_WARNINGS:
        log.warning("and %d more; `textdet train --check` lists them", len(remarks) - MOST_WARNINGS)
    name = "/".join(source.resolve().parts[-2:])
    unit = form.unit or prefer or transcribed_unit(photos)
    return Dataset(name, tuple(photos), unit, tuple(remarks))


def _survey(source: Path) -> tuple[Album, dict[Format, list[Path]]]:
    """The photos within reach, and the label files by format."""
    if source.is_file():
        folder = Path(os.path.abspath(source.parent))
        root = folder.parent if folder.name.lower() in _LABEL_FOLDERS else source.parent
        return Album(root, filter(is_picture, visible_files(root))), recognise([source], ())
    files = list(visible_files(source))
    if not any(map(is_picture, files)):
        for folder in _counterparts(source, (pair[::-1] for pair in _FOLDER_PAIRS)):
            files += filter(is_picture, visible_files(folder))
    album = Album(source, filter(is_picture, files))
    others = [path for path in files if not is_picture(path)]
    groups = recognise(others, album.by_name)
    if all(form.detected for form in groups):
        for folder in _counterparts(source, _FOLDER_PAIRS):
            groups |= recognise(visible_files(folder), album.by_name)
    return album, groups


def _counterparts(folder: Path, pairs: Iterable[tuple[str, str]]) -> Iterator[Path]:
    """Such as `train_gts` for `train_images`, and `labels/val` for `images/val`."""
    path = folder.absolute() if len(folder.parts) < 2 else folder
    for word, other in pairs:
        if match := re.fullmatch(rf"(.*){word}(/[^/]+)?", path.as_posix()):
            yield Path(match[1] + other + (match[2] or ""))


def _choose(source: Path, groups: dict[Format, list[Path]], prefer: Unit) -> Format:
    if not groups:
        known = ", ".join(form.name for form in (*ROWS, NAMESAKES, *DOCUMENTS))
        raise LabelError(f"{source}: no label files found; expected UTF-8 in one of {known}")
    forms = [form for form in groups if not form.detected] or list(groups)
    if {form.name for form in forms} == {WORDS.name, LINES.name}:
        return max(forms, key=lambda form: (form.unit or "word") == prefer)
    if len(forms) > 1:
        first, second = (groups[form][0] for form in forms[:2])
        raise LabelError(
            f"{source}: holds labels in more than one format ({first} and {second}); "
            "give the label file to use, or move the others away"
        )
    return forms[0]


def _refuse_several_sets(source: Path, album: Album, form: Format, files: list[Path]) -> None:
    """So that a test split is never read along with a training split."""

    def split(path: Path) -> str:
        place = f"{album.folder_of(path.parent)}/{path.stem if form.many_photos else ''}"
        return split_named(place) or "train"

    first = files[0]
    for path in files[1:]:
        if split(path) != split(first) or (form.many_photos and path.parent == first.parent):
            one, other = (p if form.many_photos else p.parent for p in (first, path))
            raise LabelError(f"{source}: holds more than one set ({one} and {other}); give one")


def _pair(album: Album, form: Format, files: list[Path]) -> tuple[Entries, Entries]:
    """The entries whose photos are found, and the others, under the paths that they give."""
    found: Entries = {}
    missing: Entries = {}
    for file in files:
        for entry in form.read(file):
            if isinstance(form, Rows):
                photo = album.likeliest(album.folder_of(file.parent) / entry.photo)
            else:
                photo = album.named_by(file, entry.photo)
            entries = found if photo else missing
            photo = photo or file.parent / as_path(entry.photo)
            if (first := entries.setdefault(photo, entry)) is not entry:
                raise LabelError(f"{entry.origin}: {photo} is already labelled by {first.origin}")
    return found, missing


def _settle_unlabelled(album: Album, form: Format, entries: Entries) -> list[str]:
    """Deals with photos that have no labels as their format does. Returns remarks."""
    labelled = {(album.folder_of(path.parent), path.name) for path in entries}
    folders = {folder for folder, _ in labelled}
    remarks, elsewhere = [], []
    for path in (path for paths in album.by_name.values() for path in paths):
        if (folder := album.folder_of(path.parent), path.name) in labelled:
            continue
        if folder not in folders:
            elsewhere.append(path.parent)
        elif form.unlabelled == "refused":
            name = form.name.replace("NAME", path.stem)
            raise LabelError(f"{path}: no label file; add {name}, empty if there is no text")
        elif form.unlabelled == "without text":
            entries[path] = Entry(path.name, (), str(path))
        else:
            remarks.append(f"{path}: left out, as it has no labels")
    return remarks + [
        f"{f}: left out, as no photo in it has labels" for f in dict.fromkeys(elsewhere)
    ]
