"""What the formats with one record to a line of text have in common."""

import re
from collections.abc import Callable, Iterable, Iterator

from keras_textdet.datasets.fields import split_fields
from keras_textdet.datasets.labels import Region
from keras_textdet.errors import LabelError

RowParser = Callable[[str], Region]
_BLANK = re.compile(r'[,;"\s]*|sep=.?')  # the second tells Excel the separator
_EMPTY_LAST_FIELD = re.compile(r'[,;](?:"")?$')


def read_rows(content: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its origin: the file's name and the line's number."""
    for number, line in enumerate(content.splitlines(), 1):
        origin = f"{name}, line {number}"
        try:
            row = line.decode().removeprefix("\ufeff").strip()
        except UnicodeDecodeError:
            raise LabelError(f"{origin}: not UTF-8; save the file as UTF-8") from None
        if not _BLANK.fullmatch(row):
            yield origin, row


def parse_rows(
    content: bytes, name: str, parse_row: RowParser, start: str = ""
) -> tuple[Region, ...]:
    """A region for each record. A fault is reported with its file and line.

    A line that does not begin with `start` continues the record above it.
    """
    rows = _unwrapped(read_rows(content, name), start)
    padded = _is_padded([row for _, row in rows])
    regions = []
    for origin, row in rows:
        try:
            region = parse_row(row)
        except ValueError as error:
            is_prose = not (row.startswith(start) if start else re.match(r'["\s]*[-+.\d]', row))
            advice = ". Remove any title, header or comment" * is_prose
            raise LabelError(f"{origin}: {error}; found {row[:80]!r}{advice}") from None
        text = region.text.rstrip(", ") if padded and _EMPTY_LAST_FIELD.search(row) else region.text
        regions.append(Region(region.polygon, text, region.ignored, region.script, origin))
    return tuple(regions)


def _unwrapped(rows: Iterable[tuple[str, str]], start: str) -> list[tuple[str, str]]:
    records: list[tuple[str, str]] = []
    for origin, row in rows:
        if records and not row.startswith(start):
            origin, above = records.pop()
            row = f"{above} {row}"
        records.append((origin, row))
    return records


def _is_padded(rows: list[str]) -> bool:
    """A spreadsheet fills its rows to one width. Elsewhere, a last comma is part of the text."""
    short = sum(row.endswith((",", ";", '""')) for row in rows)
    if len(rows) < 2 or not short:
        return False
    return short == len(rows) or len({len(split_fields(row)) for row in rows}) == 1
