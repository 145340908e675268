"""Tables, ruled and bare, and spreadsheets. Each cell is a line."""

from dataclasses import replace
from random import Random

from keras_textdet.synthetic.colours import WHITE, ink_for, mix, vivid_colour
from keras_textdet.synthetic.documents.blank import blank, leading
from keras_textdet.synthetic.sheet import PARTING_GAP, Sheet
from keras_textdet.synthetic.text import Fonts, Line, Style, expand, set_line, variant

MIXED_COLUMNS = ("", "", "value", "value", "number", "amount", "signed", "lone")
NUMBER_COLUMNS = ("number", "number", "int", "int", "signed", "amount", "lone")
MOST_CELLS = 150  # in each 640x640 pixels; more only cost time


def table(
    fonts: Fonts,
    width: int,
    height: int,
    rng: Random,
    contents: tuple[str, ...] = MIXED_COLUMNS,
    spreadsheet: bool = False,
) -> Sheet:
    """Each column follows one of the patterns named in `contents`, or holds words for none."""
    sheet, style = blank(fonts, width, height, rng, "monospaced" if rng.random() < 0.1 else "text")
    size, ground = style.size, sheet.ground or WHITE
    across = spreadsheet or rng.random() < 0.5
    down = spreadsheet or rng.random() < (0.7 if across else 0.15)
    pitch = leading(style, rng, 1.4) + 3 * across
    if "" not in contents and not across and rng.random() < 0.6:  # figures need less height
        pitch = set_line("0,$", style).height + rng.randint(1, 3)
    padding = 1 + size * (rng.uniform(0.1, 0.8) if down else PARTING_GAP * rng.uniform(0.5, 1.2))
    left = top = 0 if spreadsheet else round(size * rng.uniform(0.2, 2))
    rows = (height - top - 1) // pitch
    usual = rows * 640**2 / height / MOST_CELLS
    rule = mix(ground, style.ink, 0.25 if spreadsheet else rng.choice((1, 1, 0.5, 0.25)))
    band = mix(ground, rng.choice((style.ink, vivid_colour(rng))), 0.12)
    head = rng.choice((ground, band, band if spreadsheet else vivid_colour(rng)))
    heading = replace(style.bold(), ink=style.ink if head in (ground, band) else ink_for(head, rng))
    striped, x, index = rng.random() < 0.25, left, 0
    while x < width - 3 * size:
        most = width - x - 2 * padding - 1
        cells, align = _column(style, rng.choice(contents), rows, most, rng)
        if spreadsheet and not index:
            cells, align = [set_line(str(row), style) for row in range(rows)], 0.5
        least = rng.uniform(0, 1.7 * usual) * bool(index)
        room = min(max(least, size, *(cell.width for cell in cells)), most)
        title = " ABCDEFGHIJKLM"[index % 14] if spreadsheet else heading.phrase(rng, 2)
        cells[:1], right = [set_line(title, heading, room)], round(x + room + 2 * padding)
        for row in range(rows):
            y = top + row * pitch
            if not row or (striped and row % 2 == 0) or (spreadsheet and not index):
                sheet.box((x, y, right, y + pitch), band if row else head)
            if across or row < 2:
                sheet.draw.line((x, y, right, y), rule)
        for row, cell in enumerate(cells):
            baseline = top + row * pitch + (pitch + 0.62 * size) / 2
            sheet.write(cell, x + padding + align * (room - cell.width), baseline, fenced=True)
        sheet.draw.line((x, top + rows * pitch, right, top + rows * pitch), rule)
        for edge in (x, right) * down:
            sheet.draw.line((edge, top, edge, top + rows * pitch), rule)
        x, index = right, index + 1
    return sheet


def _column(
    style: Style, content: str, rows: int, room: float, rng: Random
) -> tuple[list[Line], float]:
    """Its cells, and their alignment."""
    template = content and (variant(content, rng) if rng.random() < 0.65 else f"{{{content}}}")
    gaps, filler = rng.choice((0, 0, 0, 0.1, 0.1, 0.4)), rng.choice(("", variant("blank", rng)))
    texts = (
        filler if rng.random() < gaps else expand(template, rng) or style.phrase(rng)
        for _ in range(rows)
    )
    cells = [set_line(text, style, min(room, 11 * style.size)) for text in texts]
    return cells, rng.choice((1, 1, 0.5, 0) if content else (0, 0, 0.5))
