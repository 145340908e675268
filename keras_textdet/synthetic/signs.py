"""Small things that carry text: signs, banners, number plates and subtitles."""

from dataclasses import replace
from random import Random

import numpy as np

from keras_textdet.synthetic.clutter import draw_icon
from keras_textdet.synthetic.colours import Colour, any_colour, ink_for, paper_colour
from keras_textdet.synthetic.fonts import Fonts
from keras_textdet.synthetic.lettering import Line, Style, fill_line, set_line, set_upright
from keras_textdet.synthetic.scripts import LATIN, code
from keras_textdet.synthetic.sheet import Sheet

SMALLEST_SIZE = 11  # capitals about 8 pixels high
LONGEST_LINE = 50  # times its height


def sign(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """A few lines, at most `room` wide, on a panel or straight on the colour `behind` them."""
    ground = any_colour(rng) if rng.random() < 0.55 else None
    style = _display_style(fonts, size, ground or behind, rng)
    if rng.random() < 0.07 and not style.face.script.shaped:
        text = "".join(filter(str.isalnum, style.word(rng)))[: np.clip(room // size, 1, 7)]
        return _mount([set_upright(text, style)], ground, rng)
    lines = [_headline(style, room, rng)]
    for _ in range(rng.choice((0, 0, 1, 1, 2, 4))):
        if rng.random() < 0.4:
            smaller = max(SMALLEST_SIZE, round(size * rng.uniform(0.3, 0.9)))
            style = _display_style(fonts, smaller, ground or behind, rng)
        lines.append(fill_line(style, room, rng, rng.randint(1, 4)))
    return _mount(lines, ground, rng)


def banner(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """One long line."""
    ground = any_colour(rng)
    style = _display_style(fonts, max(SMALLEST_SIZE, min(size, room // 25)), ground, rng)
    return _mount([fill_line(style, min(room, LONGEST_LINE * style.size), rng)], ground, rng)


def plate(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    ground = rng.choice((paper_colour(rng), (245, 200, 30), (20, 60, 160), (15, 15, 15)))
    style = Style(
        fonts.choose(rng, LATIN), min(size, room // 6), ink_for(ground, rng), tracking=0.05
    )
    groups = [code(rng, rng.randint(2, 4)) for _ in range(2)]
    return _mount([set_line(rng.choice((groups, ["-".join(groups)])), style)], ground, rng)


def subtitle(fonts: Fonts, size: int, room: int, rng: Random) -> Sheet:
    ink = rng.choice(((255, 255, 255), (255, 235, 60)))
    style = Style(fonts.choose(rng), max(size, SMALLEST_SIZE), ink, outline=(0, 0, 0))
    lines = [fill_line(style, room, rng, rng.randint(3, 9)) for _ in range(rng.randint(1, 2))]
    return _mount(lines, (10, 10, 10) if rng.random() < 0.25 else None, rng)


def _display_style(fonts: Fonts, size: int, ground: Colour, rng: Random) -> Style:
    ink = ink_for(ground, rng)
    return Style(
        fonts.choose(rng),
        size,
        ink,
        case=rng.choice(("upper", "upper", "capitalize", "capitalize", "lower")),
        tracking=0.03 * 28 ** rng.random() if rng.random() < 0.3 else 0.0,
        spacing=rng.uniform(0.65, 1.2),
        outline=ink_for(ink, rng) if size > 22 and rng.random() < 0.15 else None,
        shadow=ink_for(ink, rng) if size > 22 and rng.random() < 0.2 else None,
        depth=rng.uniform(0.03, 0.11),
        foot=ink_for(ground, rng) if rng.random() < 0.12 else None,
    )


def _headline(style: Style, room: int, rng: Random) -> Line:
    """Very large letters keep their size, and make do with a shortened word."""
    line = fill_line(style, room, rng, rng.randint(1, 3))
    if line.words:
        return line
    return set_line([style.word(rng)[: max(1, room // style.size)]], replace(style, tracking=0))


def _mount(lines: list[Line], ground: Colour | None, rng: Random) -> Sheet:
    """Lines one below another, on a sheet that fits them, at times with a frame or an icon."""
    size, ink = lines[0].style.size, lines[0].style.ink
    margin = 3 + size * rng.uniform(0.12, 0.6)
    leading = 2 + size * rng.uniform(0.04, 0.5)
    icon = size * rng.uniform(1, 1.6) if rng.random() < 0.2 else 0
    indent = icon and icon + 0.5 * size
    width = max(line.width for line in lines)
    height = max(icon, sum(line.height + leading for line in lines) - leading)
    sheet = Sheet(indent + width + 2 * margin, height + 2 * margin, ground)
    if ground and rng.random() < 0.35:
        corner = sheet.image.width - 1, sheet.image.height - 1
        sheet.draw.rectangle(((0, 0), corner), outline=ink, width=max(1, round(margin / 4)))
    if icon:
        draw_icon(sheet, margin, margin, icon, ink, rng)
    y, alignment = margin, rng.choice((0, 0.5))
    for line in lines:
        sheet.write(line, margin + indent + alignment * (width - line.width), y - line.top)
        y += line.height + leading
    if size > 16 and rng.random() < 0.3:
        sheet.weather(rng)
    return sheet
