"""The label formats, and telling which one a file is in."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from keras_textdet.contract import Unit
from keras_textdet.datasets import (
    coco,
    coco_text,
    icdar,
    icdar2003,
    icdar2013,
    jsonl,
    labelme,
    mlt,
    mmocr,
    paddle,
    td500,
    total_text,
    yolo,
)
from keras_textdet.datasets.entries import Entry
from keras_textdet.datasets.rows import RowParser, parse_rows, read_rows

Unlabelled = Literal["refused", "left out", "without text"]  # the fate of a photo with no labels
_HEAD_BYTES = 2**16
_SAMPLE_ROWS = 200
_SPREADSHEET_SUFFIX = re.compile(r"\.[ct]sv$", re.IGNORECASE)


@dataclass(frozen=True)
class Format:
    """A kind of label file."""

    name: str
    unit: Unit | None = None  # None where the format does not say
    turned: bool = False  # whether its tools apply the EXIF orientation
    unlabelled: Unlabelled = "left out"
    many_photos: bool = False  # to one file
    detected: bool = False  # a detector's output, which gives way to any other labels
    in_shares: bool = False  # of the photo's width and height, in place of pixels

    def read(self, path: Path) -> Iterator[Entry]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Rows(Format):
    """A file for each photo, with a region to a row. In `name`, NAME stands for the photo's."""

    unlabelled: Unlabelled = "refused"
    parse_row: RowParser | None = None  # None where the rows themselves must tell

    def photo_name(self, file_name: str) -> str | None:
        start, end = self.name.split("NAME")
        file_name = _SPREADSHEET_SUFFIX.sub(".txt", file_name)
        fits = file_name.lower().startswith(start) and file_name.lower().endswith(end)
        return file_name[len(start) : -len(end)] if fits else None

    def read(self, path: Path) -> Iterator[Entry]:
        regions = parse_rows(path.read_bytes(), str(path), self.parse_row or icdar.parse_row)
        yield Entry(f"{self.photo_name(path.name)}.jpg", regions, str(path))


@dataclass(frozen=True, kw_only=True)
class Document(Format):
    """A file that names its photos itself. `mark` is a pattern that only its files hold."""

    suffixes: tuple[str, ...] = (".json",)
    mark: bytes
    reader: Callable[[Path], Iterator[Entry]]
    many_photos: bool = True

    def read(self, path: Path) -> Iterator[Entry]:
        return self.reader(path)


WORDS = Rows("gt_NAME.txt")
LINES = Rows("lines_NAME.txt", "line")
RESULTS = Rows("res_NAME.txt", detected=True)
NAMESAKES = Rows("NAME.txt")
ROWS = (
    WORDS,
    LINES,
    RESULTS,
    Rows("NAME.jpg.txt", "word", parse_row=total_text.parse_row),
    Rows("NAME.gt", "line", parse_row=td500.parse_row),
)
YOLO = replace(
    NAMESAKES, parse_row=yolo.parse_row, turned=True, unlabelled="without text", in_shares=True
)
PADDLE = Document(
    "PaddleOCR", turned=True, suffixes=(".txt", ".tsv"), mark=paddle.MARK, reader=paddle.read
)
DOCUMENTS = (
    PADDLE,
    Document("LabelMe", turned=True, many_photos=False, mark=labelme.MARK, reader=labelme.read),
    Document("MMOCR", mark=mmocr.MARK, reader=mmocr.read),
    Document("COCO-Text", "word", mark=coco_text.MARK, reader=coco_text.read),
    Document("COCO", turned=True, mark=coco.MARK, reader=coco.read),
    Document("ICDAR 2003", "word", suffixes=(".xml",), mark=icdar2003.MARK, reader=icdar2003.read),
    Document(
        "JSON lines",
        turned=True,
        detected=True,
        suffixes=(".jsonl", ".json", ".txt"),
        mark=jsonl.MARK,
        reader=jsonl.read,
    ),
)


def recognise(files: Iterable[Path], photo_names: Container[str]) -> dict[Format, list[Path]]:
    """The label files among `files`, by format. `photo_names` are case-folded, with no suffix."""
    groups: dict[Format, list[Path]] = defaultdict(list)
    for path in files:
        if found := _format_of(path, photo_names):
            groups[found].append(path)
    recognised: dict[Format, list[Path]] = {}
    for form, paths in groups.items():
        if isinstance(form, Rows) and not form.parse_row:
            rows = sample_rows((path.read_bytes(), str(path)) for path in paths)
            if form is not NAMESAKES:
                form = replace(form, parse_row=icdar_dialect(rows))
            elif not rows or _most(yolo.recognises, rows):
                form = YOLO
            elif any(_starts_with_numbers(row.encode()) for row in rows):
                form = replace(form, parse_row=icdar_dialect(rows))
            else:
                continue  # captions, say
        elif isinstance(form, Document) and form.reader is icdar2003.read:
            paths = [path for path in paths if path.name == icdar2003.FILE_NAME] or paths
        recognised[form] = paths
    return recognised


def sample_rows(files: Iterable[tuple[bytes, str]]) -> list[str]:
    """The first rows of a set's files, each given as its content and name."""
    return list(islice((row for file in files for _, row in read_rows(*file)), _SAMPLE_ROWS))


def icdar_dialect(rows: Sequence[str]) -> RowParser:
    """Most rows decide, so that a broken one is reported and not taken for another dialect."""
    if _most(mlt.recognises, rows):
        return mlt.parse_row
    return icdar2013.parse_row if _most(icdar2013.recognises, rows) else icdar.parse_row


def _most(recognises: Callable[[str], bool], rows: Sequence[str]) -> bool:
    return 2 * sum(map(recognises, rows)) > len(rows)


def _format_of(path: Path, photo_names: Container[str]) -> Format | None:
    names = {form: name for form in (*ROWS, NAMESAKES) if (name := form.photo_name(path.name))}
    for form, name in names.items():
        if name.casefold() in photo_names:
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
    return next((f for f in names if f is not NAMESAKES or _starts_with_numbers(head)), None)


def _starts_with_numbers(content: bytes) -> bool:
    return bool(re.match(rb'\W*([-+0-9.eE]+[ \t,;"]+){3}[-+0-9.]', content))
