"""RCTW-17: `x1,y1,x2,y2,x3,y3,x4,y4,difficult,"text"`, one text line to a row."""

from keras_textdet.datasets.entries import outline
from keras_textdet.datasets.fields import (
    is_dont_care,
    is_quoted,
    leading_numbers,
    pixels,
    split_fields,
    transcription,
)
from keras_textdet.datasets.labels import Region


def recognises(row: str) -> bool:
    """ICDAR's text `1,000` is no flag."""
    fields = split_fields(row)
    return _fits(fields) and (is_quoted(fields[9]) or not leading_numbers(fields[9:10]))


def parse_row(row: str) -> Region:
    fields = split_fields(row)
    if not _fits(fields):
        raise ValueError("expected eight numbers, 0 or 1, and the text, separated by commas")
    text = transcription(fields[9:])
    difficult = bool(leading_numbers(fields)[8])
    return Region(outline(pixels(fields[:8])), text, difficult or is_dont_care(text))


def _fits(fields: list[str]) -> bool:
    return len(fields) > 9 and leading_numbers(fields)[8:9] in ([0], [1])
