"""The numbers and the text in a row, as the format writes them or as a spreadsheet saves them.

Fields keep their quotes until they are read: a quote may be all that tells text from a number.
"""

import math
import re
from collections.abc import Sequence

from keras_textdet.datasets.entries import DONT_CARE

_QUOTED = r'"(?:[^"]|"")*"'
_SEPARATOR = re.compile(rf"(?:{_QUOTED}|[-+.\d\s]+,\d+(?=[;\t]))?[^,;\t]*([,;\t])?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[,.'\s]\d{3})+(?:[,.]\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")


def split_fields(row: str) -> list[str]:
    """By commas, or by the semicolons or tabs that a spreadsheet may have put in their place.

    The `csv` module will not do, since ICDAR's text holds quotes that it does not escape.
    """
    first = _SEPARATOR.match(row)
    gap = (first and first[1]) or ","
    if '"' not in row:
        return row.split(gap)
    return re.findall(rf"(?:^|{gap})( *{_QUOTED} *(?={gap}|$)|[^{gap}]*)", row)


def split_numbers(row: str) -> list[str]:
    """The fields of a row with no text, which its format separates by spaces."""
    row = unquoted(row.rstrip(",;"))
    return split_fields(row) if re.match(r'"?\d+"?[,;]', row) else row.split()


def is_quoted(field: str) -> bool:
    return '"' in field and bool(re.fullmatch(_QUOTED, field.strip()))


def unquoted(field: str) -> str:
    return field.strip()[1:-1].replace('""', '"') if is_quoted(field) else field


def leading_numbers(fields: Sequence[str]) -> list[float]:
    numbers = []
    for field in fields:
        try:
            number = float(field)
        except ValueError:
            number = _spreadsheet_number(unquoted(field).strip())
        if not math.isfinite(number) or "_" in field:
            break
        numbers.append(number)
    return numbers


def _spreadsheet_number(field: str) -> float:
    if _DECIMAL_COMMA.fullmatch(field):
        field = field.replace(",", ".")
    elif _GROUPED.fullmatch(field) and not field.replace(".", "", 1).isdigit():
        return 0  # a number, but one that `pixels` refuses
    try:
        return float(field)
    except ValueError:
        return math.nan


def pixels(fields: Sequence[str]) -> list[float]:
    """Coordinates. 1.151 is a decimal only if another of them shows that the point is decimal."""
    if not "".join(fields).isdigit():
        marked = [f for f in (unquoted(field).strip() for field in fields) if not f.isdigit()]
        grouped = [field for field in marked if _GROUPED.fullmatch(field)]
        if any("." in f and not re.fullmatch(r"-?[1-9]\.\d{3}(,\d+)?", f) for f in marked):
            grouped = [field for field in grouped if not re.fullmatch(r"[-+]?\d+\.\d+", field)]
        if grouped:
            raise ValueError(
                f"{grouped[0]} may hold a thousands mark; drop the mark, or add a decimal"
            )
    return leading_numbers(fields)


def transcription(fields: Sequence[str]) -> str:
    """The text after the coordinates, without the quotes around it."""
    text = ",".join(map(unquoted, fields)).strip()
    return text if fields and is_quoted(fields[0]) else without_outer_quotes(text)


def without_outer_quotes(text: str) -> str:
    """Without its outer quotes. ICDAR 2013 escapes inner ones by a backslash, and CVAT never."""
    return text[1:-1].replace('\\"', '"') if len(text) > 2 and text[0] == text[-1] == '"' else text


def is_dont_care(text: str) -> bool:
    """A spreadsheet may have added columns."""
    return text.partition(",")[0].strip(' "') == DONT_CARE
