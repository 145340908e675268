"""Total-Text: `x1,y1,...,xn,yn,text` in `NAME.jpg.txt`."""

from keras_textdet.datasets.entries import outline
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.rows import leading_numbers, transcription


def parse_row(row: str) -> Region:
    fields = row.split(",")
    while len(fields) > 1 and not fields[-1].strip():
        fields.pop()
    # The text may be all digits, so an unpaired number belongs to it.
    numbers = leading_numbers(fields)
    count = len(numbers) // 2 * 2
    if count == len(fields) and not row.endswith(","):
        raise ValueError("cannot tell the text from the coordinates; put it in quotes, or add it")
    if not count:
        raise ValueError("expected pairs of numbers and then the text, separated by commas")
    text = transcription(fields[count:])
    polygon = outline(numbers[:count])
    # The original marks don't-care with one #; copies hold two or three.
    return Region(polygon, text, set(text) == {"#"} or len(polygon) < 3)
