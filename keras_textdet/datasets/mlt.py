"""ICDAR 2017 and 2019 MLT: `x1,y1,x2,y2,x3,y3,x4,y4,script,text`, one region to a row."""

from keras_textdet.datasets.entries import outline
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.rows import is_dont_care, leading_numbers, split_fields, transcription

SCRIPTS = frozenset(
    "Arabic Bangla Chinese Hindi Japanese Korean Latin Mixed None Symbols null".split()
)


def recognises(row: str) -> bool:
    fields = split_fields(row)
    return len(fields) > 9 and transcription(fields[8:9]) in SCRIPTS


def parse_row(row: str) -> Region:
    fields = split_fields(row)
    numbers = leading_numbers(fields)
    if len(numbers) != 8 or len(fields) < 10:
        raise ValueError("expected eight numbers, the script and the text, separated by commas")
    text = transcription(fields[9:])
    return Region(outline(numbers), text, is_dont_care(text), transcription(fields[8:9]))
