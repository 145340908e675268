"""ICDAR 2013: `left top right bottom "text"`, with spaces (training half) or commas (test half)."""

import re

from keras_textdet.datasets.entries import box
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.rows import is_dont_care, transcription

_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]*)?"
_GAP = r"(?:\s*,\s*|\s+)"
_FOUR_NUMBERS = _GAP.join([f'"?({_NUMBER})"?'] * 4)
_ROW = re.compile(rf"{_FOUR_NUMBERS}(?:{_GAP}(?P<text>.*))?")
_QUOTED = re.compile(r'"(?:[^"\\]|\\.|"")*"')


def recognises(row: str) -> bool:
    """What follows the four numbers must be text, and not the rest of a row of eight."""
    if not (match := _ROW.fullmatch(row)):
        return False
    text = match["text"] or ""
    numbers = [field for field in re.split(_GAP, text) if re.fullmatch(f'"?{_NUMBER}"?', field)]
    return len(numbers) < 3 or bool(_QUOTED.fullmatch(text))


def parse_row(row: str) -> Region:
    match = _ROW.fullmatch(row)
    if not match or not recognises(row):
        raise ValueError("expected left, top, right and bottom, and then the text in quotes")
    left, top, right, bottom = map(float, match.groups()[:4])
    if right < left or bottom < top:
        raise ValueError("expected left, top, right and bottom, but the box ends before it starts")
    text = transcription([match["text"] or ""]).replace('\\"', '"')
    return Region(box(left, top, right, bottom), text, is_dont_care(text))
