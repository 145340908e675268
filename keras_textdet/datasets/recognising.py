"""Telling which format a label file is in."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from keras_textdet.datasets import ctw1500, icdar, icdar2003, icdar2013, mlt, paddle, rctw, yolo
from keras_textdet.datasets.formats import (
    DOCUMENTS,
    ICDAR_2003,
    NAMESAKES,
    PADDLE,
    ROWS,
    YOLO,
    Format,
    Rows,
)
from keras_textdet.datasets.pairing import name_key
from keras_textdet.datasets.rows import read_rows

_HEAD_BYTES = 2**16
_SAMPLE_ROWS = 200


def recognise(files: Iterable[Path], photo_names: Container[str]) -> dict[Format, list[Path]]:
    """The label files among `files`, by format. `photo_names` are the `name_key`s of stems."""
    groups: dict[Format, list[Path]] = defaultdict(list)
    for path in files:
        if found := _format_of(path, photo_names):
            groups[found].append(path)
    recognised: dict[Format, list[Path]] = {}
    for form, paths in groups.items():
        if form is ICDAR_2003:
            paths = [path for path in paths if path.name == icdar2003.FILE_NAME] or paths
        elif isinstance(form, Rows) and form.has_dialects:
            rows = sample_rows((path.read_bytes(), str(path)) for path in paths)
            if form is not NAMESAKES:
                form = dialect(form, rows)
            elif not rows:
                form = YOLO
            elif any(_starts_with_numbers(row.encode()) for row in rows):
                form = _with_names_of(dialect(form, rows), paths, photo_names)
            else:
                continue  # captions, say
        recognised[form] = paths
    return recognised


def sample_rows(files: Iterable[tuple[bytes, str]]) -> list[str]:
    """The first rows of a set's files, each given as its content and name."""
    return list(islice((row for file in files for _, row in read_rows(*file)), _SAMPLE_ROWS))


def dialect(form: Rows, rows: Sequence[str]) -> Rows:
    """Most rows decide, so that a broken one is reported and not taken for another dialect."""

    def most(recognises: Callable[[str], bool]) -> bool:
        return 2 * sum(map(recognises, rows)) > len(rows)

    if not form.detected:  # or a score could pass for a class, a flag or an extra column
        if most(yolo.recognises):
            return replace(YOLO, name=form.name, unit=form.unit)
        if most(ctw1500.recognises):
            return replace(form, unit="line", parse_row=ctw1500.parse_row)
        if most(rctw.recognises):
            return replace(form, unit="line", parse_row=rctw.parse_row)
        if most(icdar.has_nine_numbers):
            return replace(form, parse_row=icdar.parse_strictly)
    if most(mlt.recognises):
        return replace(form, parse_row=mlt.parse_row)
    return replace(form, parse_row=icdar2013.parse_row) if most(icdar2013.recognises) else form


def _with_names_of(form: Rows, paths: list[Path], photo_names: Container[str]) -> Rows:
    prefix = ctw1500.TEST_PREFIX
    if form.parse_row is ctw1500.parse_row and all(
        re.fullmatch(rf"{prefix}\d{{4}}", path.stem) and path.stem not in photo_names
        for path in paths
    ):
        return replace(form, name=prefix + form.name)
    return form


def _format_of(path: Path, photo_names: Container[str]) -> Format | None:
    names = {form: name for form in (*ROWS, NAMESAKES) if (name := form.photo_name(path.name))}
    for form, name in names.items():
        if name_key(name) in photo_names:
            return form
    documents = [form for form in DOCUMENTS if path.suffix.lower() in form.suffixes]
    if not names and not documents:
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if path.name.casefold() == paddle.FILE_NAME.casefold() and head.strip():
        return PADDLE
    if marked := [form for form in documents if re.search(form.mark, head)]:
        return marked[0]
    # A table that names no photo is more likely a log than labels.
    is_labels = path.suffix.lower() == ".txt" and _starts_with_numbers(head)
    return next((form for form in names if form is not NAMESAKES or is_labels), None)


def _starts_with_numbers(content: bytes) -> bool:
    return bool(re.match(rb'\W*([-+0-9.eE]+[ \t,;"]+){3}[-+0-9.]', content))
