"""What the formats with one region to a line of text have in common."""

import math
import re
from collections.abc import Callable

from keras_textdet.datasets.labels import Region
from keras_textdet.errors import LabelError

DONT_CARE = "###"
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def parse_rows(content: bytes, name: str, parse_row: Callable[[str], Region]) -> tuple[Region, ...]:
    """A region for each line that is not blank. A fault is reported with its file and line."""
    regions = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            row = line.decode("utf-8-sig").strip()
            if row.strip(", \t"):
                regions.append(parse_row(row))
        except UnicodeDecodeError:
            raise LabelError(f"{name}, line {number}: not UTF-8; save the file as UTF-8") from None
        except ValueError as error:
            raise LabelError(f"{name}, line {number}: {error}; found {row[:80]!r}") from None
    return tuple(regions)


def leading_numbers(fields: list[str]) -> list[float]:
    numbers = []
    for field in fields:
        field = transcription([field])
        if not _NUMBER.fullmatch(field) or not math.isfinite(float(field)):
            break
        numbers.append(float(field))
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
