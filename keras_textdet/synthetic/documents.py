"""Surfaces that are mostly text: pages, receipts and screens."""

from dataclasses import replace
from random import Random

from keras_textdet.synthetic.clutter import draw_bars, draw_icon
from keras_textdet.synthetic.colours import any_colour, ink_for, paper_colour
from keras_textdet.synthetic.fonts import Fonts
from keras_textdet.synthetic.lettering import Style, fill_line, set_line
from keras_textdet.synthetic.scripts import LATIN, price
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.signs import LONGEST_LINE


def page(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    """Columns of paragraphs, with headings and rules."""
    sheet = Sheet(width, height, paper_colour(rng))
    body = _body_style(fonts, rng)
    heading = Style(
        fonts.choose(rng, body.face.script),
        round(body.size * rng.uniform(1.2, 2.4)),
        body.ink,
        rng.choice(("upper", "capitalize")),
    )
    margin, gutter = body.size * rng.uniform(0.5, 3), 2.5 * body.size
    fewest = 1 + width // (LONGEST_LINE * body.size)
    columns = max(fewest, min(rng.randint(1, 3), width // (16 * body.size)))
    room = (width - 2 * margin + gutter) / columns - gutter
    leading = rng.uniform(1.2, 1.7) + 0.4 * body.face.script.shaped
    for column in range(columns):
        x, y = margin + column * (room + gutter), margin
        while y < height - margin:
            rows = [(body, room)] * rng.randint(1, 7) + [(body, room * rng.random())]
            if rng.random() < 0.3:
                rows.insert(0, (heading, room * rng.uniform(0.5, 1)))
            for style, length in rows:
                if y < height - margin:
                    line = fill_line(style, length, rng)
                    indent = (room - line.width) * style.face.script.right_to_left
                    sheet.write(line, x + indent, y + style.size)
                y += leading * style.size
            if rng.random() < 0.2:
                sheet.draw.line((x, y + body.size / 2, x + room, y + body.size / 2), body.ink)
            y += body.size
    return sheet


def receipt(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    """Items and their prices, at times ruled as a table, above a bar code."""
    style = replace(_body_style(fonts, rng), case=rng.choice(("upper", "capitalize")))
    figures = replace(style, face=fonts.choose(rng, LATIN))
    size, ruled = style.size, rng.random() < 0.3
    width = min(width, size * rng.randint(17, 28))
    sheet = Sheet(width, height, paper_colour(rng))
    title = fill_line(replace(style, size=round(1.6 * size)), width - 2 * size, rng, 2)
    sheet.write(title, (width - title.width) / 2, 2.5 * size)
    step = round(size * (1.9 if ruled or style.face.script.shaped else rng.uniform(1.25, 1.7)))
    for y in range(5 * size, height - 4 * size, step):
        if rng.random() < 0.12:
            for x in range(size, width - size, size // 2):
                sheet.draw.line((x, y - size / 3, x + size / 4, y - size / 3), style.ink)
            continue
        amount = set_line([price(rng)], figures)
        sheet.write(fill_line(style, width - amount.width - 5 * size, rng, 3), size, y)
        sheet.write(amount, width - size - amount.width, y)
        if ruled:
            sheet.draw.line((size / 2, y + 0.6 * size, width - size / 2, y + 0.6 * size), style.ink)
    draw_bars(sheet, (0.2 * width, height - 3 * size, 0.8 * width, height - size), style.ink, rng)
    return sheet


def screen(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    """Panes of icons, labels and buttons, in a light or a dark theme."""
    sheet = Sheet(width, height, (255, 255, 255))
    base, dark, left = _body_style(fonts, rng), rng.random() < 0.4, 0
    size = base.size
    while left < width:
        right = min(width, left + size * rng.randint(10, 36))
        theme = (rng.randint(10, 60),) * 3 if dark else paper_colour(rng)
        ground = any_colour(rng) if rng.random() < 0.2 else theme
        sheet.draw.rectangle((left, 0, right, height), ground, (128, 128, 128))
        style = replace(base, ink=ink_for(ground, rng), case=rng.choice(("capitalize", "lower")))
        for y in range(2 * size, height - size, round(size * rng.uniform(1.9, 3.2))):
            x, row_style = left + size, style
            if rng.random() < 0.45:
                draw_icon(sheet, x, y - size, 1.2 * size, style.ink, rng)
                x += 2 * size
            line = fill_line(style, right - x - size, rng, rng.choice((0, 1, 2, 3, 8)))
            if line.words and rng.random() < 0.2:
                fill = any_colour(rng)
                button = x - size / 2, y - 1.2 * size, x + line.width + size / 2, y + 0.55 * size
                sheet.draw.rounded_rectangle(button, size // 3, fill)
                row_style = replace(style, ink=ink_for(fill, rng))
            sheet.write(replace(line, style=row_style), x, y)
        left = right
    return sheet


def _body_style(fonts: Fonts, rng: Random) -> Style:
    return Style(fonts.choose(rng), round(13 * 2.4 ** rng.random()), (rng.randint(0, 80),) * 3)
