"""The label formats."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from keras_textdet.contract import Unit
from keras_textdet.datasets import (
    coco,
    coco_text,
    ctw1500,
    icdar,
    icdar2003,
    jsonl,
    labelme,
    mmocr,
    paddle,
    td500,
    total_text,
    yolo,
)
from keras_textdet.datasets.entries import Entry
from keras_textdet.datasets.rows import RowParser, parse_rows

Unlabelled = Literal["refused", "left out", "without text"]  # the fate of a photo with no labels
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
    parse_row: RowParser = icdar.parse_row
    has_dialects: bool = False  # which the rows themselves must tell apart
    record_start: str = ""  # where a record may wrap over lines

    def photo_name(self, file_name: str) -> str | None:
        start, end = self.name.split("NAME")
        file_name = _SPREADSHEET_SUFFIX.sub(".txt", file_name)
        fits = file_name.lower().startswith(start) and file_name.lower().endswith(end)
        return file_name[len(start) : -len(end)] if fits else None

    def read(self, path: Path) -> Iterator[Entry]:
        regions = parse_rows(path.read_bytes(), str(path), self.parse_row, self.record_start)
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


WORDS = Rows("gt_NAME.txt", has_dialects=True)
LINES = Rows("lines_NAME.txt", "line", has_dialects=True)
RESULTS = Rows(
    "res_NAME.txt",
    detected=True,
    parse_row=partial(icdar.parse_row, detected=True),
    has_dialects=True,
)
NAMESAKES = Rows("NAME.txt", has_dialects=True)
ROWS = (
    WORDS,
    LINES,
    RESULTS,
    Rows(
        "poly_gt_NAME.txt",
        "word",
        parse_row=total_text.parse_record,
        record_start=total_text.RECORD_START,
    ),
    Rows("NAME.jpg.txt", "word", parse_row=total_text.parse_row),
    Rows("NAME.gt", "line", parse_row=td500.parse_row),
)
YOLO = replace(
    NAMESAKES, parse_row=yolo.parse_row, turned=True, unlabelled="without text", in_shares=True
)
PADDLE = Document(
    "PaddleOCR", turned=True, suffixes=(".txt", ".tsv"), mark=paddle.MARK, reader=paddle.read
)
LABELME = Document(
    "LabelMe", turned=True, many_photos=False, mark=labelme.MARK, reader=labelme.read
)
ICDAR_2003 = Document(
    "ICDAR 2003", "word", suffixes=(".xml",), mark=icdar2003.MARK, reader=icdar2003.read
)
JSON_LINES = Document(
    "JSON lines",
    turned=True,
    detected=True,
    suffixes=(".jsonl", ".json", ".txt"),
    mark=jsonl.MARK,
    reader=jsonl.read,
)
DOCUMENTS = (
    PADDLE,
    LABELME,
    Document("MMOCR", mark=mmocr.MARK, reader=mmocr.read),
    Document("COCO-Text, TextOCR", "word", mark=coco_text.MARK, reader=coco_text.read),
    Document("COCO", turned=True, mark=coco.MARK, reader=coco.read),
    ICDAR_2003,
    Document(
        "CTW1500",
        "line",
        many_photos=False,
        suffixes=(".xml",),
        mark=ctw1500.MARK,
        reader=ctw1500.read,
    ),
    JSON_LINES,
)
