"""Signs, banners, number plates, subtitles and the lettering of adverts.

Each is set at `size`, is at most about `room` wide, and can be read on the colour `behind` it.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from keras_textdet.synthetic.bending import bent, waved
from keras_textdet.synthetic.colours import BLACK, WHITE, Colour, any_colour, ink_for, paper_colour
from keras_textdet.synthetic.decoys.marks import draw_icon
from keras_textdet.synthetic.sheet import Sheet, stack
from keras_textdet.synthetic.text import Fonts, Line, Style, expand, set_line, set_upright
from keras_textdet.synthetic.text.scripts import CJK, LATIN, SCRIPTS, Script

WIDE_TRACKING = 0.5  # in sizes; text spaced more widely than this is a single word


def sign(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """A few lines, on a panel or straight on what is behind them."""
    ground = any_colour(rng) if rng.random() < 0.55 else None
    style = display_style(fonts, size, ground or behind, rng)
    script = style.face.script
    if rng.random() < (0.25 if script.square else 0.04 * (script is LATIN)):
        text = style.phrase(rng, 1 + 3 * script.square).upper()
        return mount([set_upright(text, style, max(room, size))], ground, rng)
    lines = [headline(style, room, rng)]
    for _ in range(rng.choice((0, 0, 1, 1, 2, 4))):
        if rng.random() < 0.4:
            style = display_style(fonts, size * rng.uniform(0.3, 0.9), ground or behind, rng)
        lines.append(headline(style, room, rng, 4))
    return mount(lines, ground, rng)


def curved(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    ground = any_colour(rng) if rng.random() < 0.35 else None
    style = display_style(fonts, max(size, 14), ground or behind, rng)
    lines = [headline(style, room, rng, 4) for _ in range(rng.choice((1, 1, 1, 2)))]
    return bend(mount(lines, ground, rng), rng)


def bend(sheet: Sheet, rng: Random) -> Sheet:
    if rng.random() < 0.15:
        length = max(sheet.width * rng.uniform(0.7, 1.6), 4 * sheet.height)
        return waved(sheet, length * rng.uniform(0.06, 0.16), length, rng.uniform(0, 7))
    return bent(sheet, rng.choice((1, 1, -1)) * rng.uniform(0.4, 3.6))


def banner(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    ground = any_colour(rng)
    style = display_style(fonts, min(size, room // 20), ground, rng)
    return mount([set_line(style.prose(rng, room), style, room)], ground, rng)


def strip(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """One line cut out with little or no margin, as it is handed to a recogniser."""
    ground = rng.choice((WHITE, paper_colour(rng), any_colour(rng)))
    style = fonts.style(rng, size, ink_for(ground, rng), "text")
    room = round(room * rng.uniform(0.6, 1.05))
    text = expand(rng.choice(("", "", "", "{value}", "{long}")), rng) or style.prose(rng, room)
    return stack([set_line(text, style, room)], 0, 0, rng.choice((0, 1, 1, 2, 3)), ground)


def plate(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    ground = rng.choice((paper_colour(rng), (245, 200, 30), (20, 60, 160), (15, 15, 15)))
    style = fonts.style(rng, min(size, room // 6), ink_for(ground, rng), "text", [LATIN])
    text = expand(rng.choice(("{id2-4} {id3-4}", "{A1-3}-{d3-4}", "{A2}·{id5}")), rng)
    return mount([set_line(text, replace(style, tracking=0.05))], ground, rng)


def subtitle(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    ink = rng.choice((WHITE, (255, 235, 60)))
    style = replace(fonts.style(rng, min(size, room // 14), ink, "text"), outline=BLACK)
    lines = [set_line(style.phrase(rng, 9), style, room) for _ in range(rng.randint(1, 2))]
    return stack(lines, 0.25 * style.size + 2, 0.5, 4, BLACK if rng.random() < 0.25 else None)


def slogan(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """A close stack of large and small lines in mixed scripts, some on a coloured tab."""
    scripts, rows = rng.choice((CJK[:1], CJK[:1], CJK, SCRIPTS)), []
    for row in range(rng.choice((1, 1, 2, 3, 4))):
        tab = ink_for(behind, rng) if rng.random() < 0.25 else None
        scaled, latin = size * (rng.uniform(0.25, 0.9) if row else 1), rng.random() < 0.3
        style = display_style(fonts, scaled, tab or behind, rng, [LATIN] if latin else scripts)
        lines = [headline(style, room, rng, 4)]
        if row and style.size < 15:
            style, length = replace(style, tracking=0), min(room, rng.randint(10, 26) * style.size)
            lines = [set_line(style.prose(rng, length), style, length) for _ in range(row)]
        text = stack(lines, rng.randint(2, 4), 0, 1 + style.size * (0.2 if tab else 0.06))
        rows.append(Sheet(text.width + style.size * bool(tab), text.height, None))
        if tab:
            rows[-1].box((0, 0, *rows[-1].image.size), tab, None, rng.choice((0, style.size)))
            text.bare_inks = []
        rows[-1].stamp(text, style.size * bool(tab) / 2, 0)
    sheet = Sheet(max(row.width for row in rows), sum(row.height + 1 for row in rows), None)
    y, align = 0, rng.choice((0, 0.5, 1))
    for tier in rows:
        sheet.stamp(tier, align * (sheet.width - tier.width), y)
        y += tier.height + 1
    if size > 20 and rng.random() < 0.15:  # a watermark
        sheet.weather(rng, fading=True)
    return sheet


def display_style(
    fonts: Fonts, size: float, ground: Colour, rng: Random, scripts: Sequence[Script] = SCRIPTS
) -> Style:
    ink = ink_for(ground, rng, 0.2)
    style = fonts.style(rng, max(size, 11), ink, rng.choice(("text", "display")), scripts)
    return replace(
        style.bold() if rng.random() < 0.4 else style,
        case=rng.choice(("upper", "upper", "capitalize", "capitalize", "lower")),
        tracking=0.03 * 35 ** rng.random() if rng.random() < 0.3 else 0.0,
        spacing=rng.uniform(0.85, 1.4),
        stretch=rng.choice((1, 1, 1, 0.7, 0.85, 1.25)),
        swell=rng.choice((0, 0, 1)),
        outline=ink_for(ink, rng) if size > 22 and rng.random() < 0.18 else None,
        shadow=ink_for(ink, rng) if size > 22 and rng.random() < 0.15 else None,
        depth=rng.uniform(0.03, 0.11),
        foot=ink_for(ground, rng) if rng.random() < 0.12 else None,
    )


def headline(style: Style, room: float, rng: Random, most_words: int = 3) -> Line:
    text = style.phrase(rng, most_words + 2 * style.face.script.square)
    if style.tracking > WIDE_TRACKING:
        text = text.split()[0].upper()
    elif rng.random() < 0.2:
        figures = expand("{value}", rng)
        text = rng.choice((figures, text + style.face.script.space + figures))
    return set_line(text, style, room)


def mount(lines: list[Line], ground: Colour | None, rng: Random) -> Sheet:
    """Lines on a sheet that fits them, at times with a frame or an icon."""
    size, ink = lines[0].style.size, lines[0].style.ink
    margin = 3 + size * rng.uniform(0.15, 0.6 if ground else 0.25)
    sheet = stack(lines, 2 + size * rng.uniform(0.04, 0.5), rng.choice((0, 0.5)), margin, ground)
    if rng.random() < 0.2:
        icon = min(size * rng.uniform(1, 1.6), sheet.height)
        text, sheet = sheet, Sheet(sheet.width + 1.3 * icon, sheet.height, ground)
        sheet.stamp(text, sheet.width - text.width, 0)
        draw_icon(sheet, 0.2 * icon, (text.height - icon) / 2, icon, ink, rng)
    if ground and rng.random() < 0.35:
        corner = sheet.width - 1, sheet.height - 1
        sheet.draw.rectangle(((0, 0), corner), outline=ink, width=max(1, round(margin / 4)))
    if size > 16 and rng.random() < 0.3:
        sheet.weather(rng)
    return sheet
