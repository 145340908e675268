"""Application windows, editors, terminals, and lists of very long strings."""

import re
from dataclasses import replace
from functools import partial
from random import Random

from keras_textdet.synthetic.colours import WHITE, ink_for, mix, vivid_colour
from keras_textdet.synthetic.decoys.marks import draw_bullet, draw_icon
from keras_textdet.synthetic.documents.blank import blank, leading
from keras_textdet.synthetic.documents.charts import chart
from keras_textdet.synthetic.documents.pages import page
from keras_textdet.synthetic.documents.tables import table
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import LATIN, Box, Fonts, Role, Style, expand, set_line


def listing(fonts: Fonts, width: int, height: int, rng: Random, rule: str = "source") -> Sheet:
    """Rows that follow one rule of the grammar: program source, a shell, or long strings."""
    role: Role = "text" if rule == "long" and rng.random() < 0.5 else "monospaced"
    sheet, style = blank(fonts, width, height, rng, role, [LATIN], 0.25 if rule == "long" else 0.6)
    style, ground = style.scaled(min(1, rng.uniform(12, 26) / style.size)), sheet.ground or WHITE
    if rule != "long" and rng.random() < 0.7:
        inks = [mix(style.ink, vivid_colour(rng), 0.6) for _ in range(3)]
        style = replace(style, palette=(style.ink, style.ink, *inks))
    faint = replace(style, ink=mix(style.ink, ground, 0.45), palette=())
    cell, depth = style.pen_for("0")[0]["0"].advance, 0
    pitch = leading(style, rng, 2 if rule == "long" else 0.6) + 1
    numbered, first = rule == "source" and rng.random() < 0.6, rng.choice((1, 1, 85))
    gutter = cell * (6 if numbered else rng.uniform(0, 5))
    for number, y in enumerate(range(pitch, height, pitch), first):
        if numbered:
            sheet.put(str(number), faint, 3.5 * cell, y, 1)
        text = expand(f"{{{rule}}}", rng) if rng.random() < 0.9 else ""
        if rule == "long" and rng.random() < 0.25:
            text = expand("{field}: ", rng) + text
        depth = min(max(depth + rng.choice((-1, 0, 0, 1)), 0), 4) * (rule == "source")
        for piece in re.finditer(r"\S+( \S+)*", text):  # two spaces part the columns of a terminal
            x = gutter + cell * (0.5 + 4 * depth + piece.start())
            sheet.write(set_line(piece[0], style, width - x), x, y, fenced=True)
    return sheet


def screen(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    """A menu bar above panes of controls, messages or documents, in a light or a dark theme."""
    sheet, style = blank(fonts, width, height, rng, dark_share=0.4)
    size, ground, x = style.size, sheet.ground or WHITE, 0.6 * style.size
    bar, accent = 2 * size, vivid_colour(rng)
    sheet.box((0, 0, width, bar), mix(ground, style.ink, 0.12))
    while x < width - 3 * size:
        if rng.random() < 0.3:
            draw_icon(sheet, x, 0.4 * size, 1.2 * size, style.ink, rng)
            x += 2 * size
        else:
            x = sheet.put(style.phrase(rng, 1), style, x, 1.35 * size) + 1.3 * size
    left = 0
    while left < width:
        right, top = left + size * rng.randint(10, 28), bar
        right = width if right > width - 8 * size else right
        while top < height:
            bottom = min(top + size * rng.randint(12, 40), height)
            if min(right - left, bottom - top) > 200 and rng.random() < 0.3:
                make = rng.choice((chart, page, listing, partial(table, spreadsheet=True)))
                sheet.inset(make(fonts, right - left, bottom - top, rng), left, top)
            else:
                pane = mix(ground, rng.choice((style.ink, accent)), rng.choice((0, 0.05, 0.15)))
                sheet.box((left, top, right, bottom), pane, mix(ground, style.ink, 0.25))
                _controls(sheet, (left + size, top, right - size, bottom), style, rng)
            top = bottom
        left = right
    return sheet


def _controls(sheet: Sheet, pane: Box, style: Style, rng: Random) -> None:
    """Rows of icons, check boxes, buttons, fields or messages, with a value at the right."""
    (left, top, right, bottom), size = pane, style.size
    faint = replace(style.scaled(0.85), ink=mix(style.ink, sheet.ground or WHITE, 0.4))
    usual, pitch = rng.randrange(5), max(style.height + 4, round(size * rng.uniform(1.4, 2.8)))
    for y in range(round(top + 1.6 * size), round(bottom - 0.6 * size), pitch):
        control, x = usual if rng.random() < 0.7 else rng.randrange(5), left
        if control == 0:
            ink = rng.choice((style.ink, vivid_colour(rng)))
            draw_icon(sheet, x, y - 0.95 * size, 1.2 * size, ink, rng)
        elif control == 1:
            draw_bullet(sheet, x, y, style, rng.randrange(7))
        x += 1.6 * size * (control < 2)
        text = rng.choice((style.phrase(rng), style.phrase(rng, 8), expand("{file}", rng)))
        line = set_line(text, style, right - x)
        if control in (2, 3) and pitch > 1.7 * size:
            fill = vivid_colour(rng) if control == 2 else None
            x += rng.choice((0, 1)) * (right - x - line.width)
            button = x - size / 2, y - 1.15 * size, x + line.width + size / 2, y + 0.45 * size
            sheet.box(button, fill, fill or faint.ink, size * rng.choice((0.2, 1)))
            line.style = replace(style, ink=ink_for(fill, rng)) if fill else style
        sheet.write(line, x, y)
        if rng.random() < 0.35:
            sheet.put(expand(rng.choice(("{value}", "{time}", "{n}")), rng), faint, right, y, 1)
