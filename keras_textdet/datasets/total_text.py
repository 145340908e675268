"""Total-Text, as its authors publish it in `poly_gt_NAME.txt` and as copies have it.

Theirs is `x: [[10 90 90 10]], y: [[5 5 30 30]], ornt: [u'h'], transcriptions: [u'OPEN']`, and may
wrap over lines. The copies have `x1,y1,...,xn,yn,text` in `NAME.jpg.txt`.
"""

import re

from keras_textdet.arrays import Polygon
from keras_textdet.datasets.entries import outline
from keras_textdet.datasets.fields import leading_numbers, pixels, split_fields, transcription
from keras_textdet.datasets.labels import Region

RECORD_START = "x:"
_RECORD = re.compile(
    r"x:\s*\[+(?P<x>[^][]*)\]+,?\s*y:\s*\[+(?P<y>[^][]*)\]+,?\s*ornt:\s*\[(?P<course>[^][]*)\],?\s*"
    r"""transcriptions:\s*\[(?:u?(?P<quote>['"])(?P<text>.*)(?P=quote))?\]"""
)


def parse_record(record: str) -> Region:
    if not (match := _RECORD.fullmatch(record)):
        raise ValueError("expected 'x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]'")
    xs, ys = (match[axis].replace(",", " ").split() for axis in "xy")
    if len(xs) != len(ys):
        raise ValueError(f"x has {len(xs)} numbers, but y has {len(ys)}")
    # Python 2 wrote the text, with its escapes.
    text = (match["text"] or "#").encode("latin-1", "backslashreplace").decode("unicode_escape")
    return _region(outline([*zip(xs, ys, strict=True)]), text, "#" in match["course"])


def parse_row(row: str) -> Region:
    fields = split_fields(row)
    # The text may be all digits, so an unpaired number belongs to it.
    count = len(leading_numbers(fields)) // 2 * 2
    if count == len(fields):
        raise ValueError("cannot tell the text from the coordinates; put it in quotes, or add it")
    if not count:
        raise ValueError("expected pairs of numbers and then the text, separated by commas")
    while len(fields) > count and not transcription(fields[-1:]):
        fields.pop()
    return _region(outline(pixels(fields[:count])), transcription(fields[count:]))


def _region(polygon: Polygon, text: str, ignored: bool = False) -> Region:
    """The original marks don't-care with one #; copies hold two or three."""
    return Region(polygon, text, ignored or set(text) == {"#"} or len(polygon) < 3)
