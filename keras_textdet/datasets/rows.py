"""What the formats with one record to a line of text have in common."""

import math
import re
from collections.abc import Callable, Iterator

from keras_textdet.datasets.entries import DONT_CARE
from keras_textdet.datasets.labels import Region
from keras_textdet.errors import LabelError

RowParser = Callable[[str], Region]


def read_rows(content: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its origin: the file's name and the line's number."""
    for number, line in enumerate(content.splitlines(), 1):
        origin = f"{name}, line {number}"
        try:
            row = line.decode().removeprefix("\ufeff").strip()
        except UnicodeDecodeError:
            raise LabelError(f"{origin}: not UTF-8; save the file as UTF-8") from None
        if row.strip(",; \t"):
            yield origin, row


def parse_rows(content: bytes, name: str, parse_row: RowParser) -> tuple[Region, ...]:
    """A region for each line that is not blank. A fault is reported with its file and line."""
    regions = []
    for origin, row in read_rows(content, name):
        try:
            region = parse_row(row)
        except ValueError as error:
            raise LabelError(f"{origin}: {error}; found {row[:80]!r}") from None
        regions.append(Region(region.polygon, region.text, region.ignored, region.script, origin))
    return tuple(regions)


def split_fields(row: str) -> list[str]:
    """By commas, or by the semicolons or tabs that a spreadsheet may have put in their place."""
    separator = re.search(r"[,;\t]", row)
    return row.split(separator[0] if separator else ",")


def leading_numbers(fields: list[str]) -> list[float]:
    numbers = []
    for field in fields:
        try:
            number = float(transcription([field]) if '"' in field else field)
        except ValueError:
            break
        if not math.isfinite(number) or "_" in field:
            break
        numbers.append(number)
    return numbers


def transcription(fields: list[str]) -> str:
    """The text after the coordinates, without the quotes that a spreadsheet puts round it."""
    text = ",".join(fields).strip()
    if len(text) > 2 and text[0] == text[-1] == '"':
        return text[1:-1].replace('""', '"')
    return text


def is_dont_care(text: str) -> bool:
    """Spreadsheets pad short rows with commas."""
    return text.rstrip(", ").strip('"') == DONT_CARE
