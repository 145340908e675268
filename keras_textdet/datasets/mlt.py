"""ICDAR 2017 and 2019 MLT: `x1,y1,x2,y2,x3,y3,x4,y4,script,text`, one region to a row."""

from keras_textdet.datasets.entries import keyword, outline
from keras_textdet.datasets.fields import (
    is_dont_care,
    leading_numbers,
    pixels,
    split_fields,
    transcription,
)
from keras_textdet.datasets.labels import Region

_NAMES = "Arabic Bangla Chinese Hindi Japanese Korean Latin Mixed None Symbols null".split()
_SCRIPTS = {keyword(name): name for name in _NAMES}


def recognises(row: str) -> bool:
    fields = split_fields(row)
    return len(fields) > 9 and keyword(transcription(fields[8:9])) in _SCRIPTS


def parse_row(row: str) -> Region:
    fields = split_fields(row)
    if len(leading_numbers(fields)) != 8 or len(fields) < 10:
        raise ValueError("expected eight numbers, the script and the text, separated by commas")
    script, text = transcription(fields[8:9]), transcription(fields[9:])
    script = _SCRIPTS.get(keyword(script), script)
    return Region(outline(pixels(fields[:8])), text, is_dont_care(text), script)
