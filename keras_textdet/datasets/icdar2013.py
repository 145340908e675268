"""ICDAR 2013: `left top right bottom "text"`, with spaces (training set) or commas (test set)."""

import re

from keras_textdet.datasets.entries import box
from keras_textdet.datasets.fields import (
    is_dont_care,
    is_quoted,
    leading_numbers,
    pixels,
    split_fields,
    transcription,
    without_outer_quotes,
)
from keras_textdet.datasets.labels import Region

_SPACED = re.compile(r'"? *(?:[-+.\d]+[ \xa0]+){2}[-+.\d]')


def is_spaced(row: str) -> bool:
    return bool(_SPACED.match(row))


def recognises(row: str) -> bool:
    """What follows the four numbers must be text, and not the rest of a row of eight."""
    are_numbers = [bool(leading_numbers([field])) for field in split_fields(row)]
    return sum(are_numbers[:4]) == 4 and sum(are_numbers[4:]) < 2


def parse_row(row: str) -> Region:
    if is_spaced(row):
        # A spreadsheet takes such a row for one field, and quotes it.
        fields = (transcription(split_fields(row)) if row[0] == '"' else row).split(None, 4)
        is_longer = len(leading_numbers(" ".join(fields).split())) > 6
    else:
        fields = split_fields(row)
        is_longer = not recognises(row)
    if is_longer or len(leading_numbers(fields[:4])) < 4:
        raise ValueError("expected left, top, right and bottom, and then the text in quotes")
    left, top, right, bottom = pixels(fields[:4])
    if right < left or bottom < top:
        raise ValueError("expected left, top, right and bottom, but the box ends before it starts")
    text = transcription(fields[4:])
    if row[0] == '"' or any(map(is_quoted, fields[4:5])):  # a spreadsheet adds a second pair
        text = without_outer_quotes(re.sub(r'(?<=")[,;]+$', "", text))
    return Region(box(left, top, right, bottom), text, is_dont_care(text))
