"""Segment and dot-matrix displays, inkjet date codes, keypads and lone characters."""

from dataclasses import replace
from random import Random

import numpy as np

from keras_textdet.synthetic.colours import BLACK, Colour, any_colour, ink_for, mix, paper_colour
from keras_textdet.synthetic.objects.signs import mount
from keras_textdet.synthetic.sheet import Sheet, stack
from keras_textdet.synthetic.text import CJK, LATIN, Fonts, expand, set_line

LAMPS: list[Colour] = [
    (255, 50, 30),
    (255, 170, 20),
    (60, 255, 90),
    (90, 200, 255),
    (240, 240, 240),
]


def display(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """Lamps on black or liquid crystal on grey, as segments or as dots."""
    ground, ink = mix(BLACK, behind, 0.15 * rng.random()), rng.choice(LAMPS)
    if rng.random() < 0.4:
        ground, ink = mix((150, 170, 140), paper_colour(rng), rng.random()), ground
    segments = rng.random() < 0.55
    scripts = CJK if not segments and size > 26 and rng.random() < 0.3 else [LATIN]
    style = replace(
        fonts.style(rng, max(size, 17), ink, "monospaced", scripts),
        device="segments" if segments else "dots",
        swell=rng.random(),
        stretch=rng.uniform(0.8, 1.2),
        tracking=rng.uniform(0.02, 0.15),
    )
    template = "{reading}" if segments else rng.choice(("{batch}", "{time} {WORD}", "{value}", ""))
    texts = [expand(template, rng) or style.phrase(rng).upper() for _ in range(rng.randint(1, 3))]
    return mount([set_line(text, style, room) for text in texts], ground, rng)


def date_code(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """Dots sprayed on packaging, or struck by a pin printer."""
    ground = rng.choice((None, any_colour(rng), paper_colour(rng)))
    style = fonts.style(rng, max(size, 15), ink_for(ground or behind, rng), "monospaced", [LATIN])
    style = replace(style, device="dots", swell=rng.random() ** 2, stretch=rng.uniform(0.8, 1.4))
    lines = [set_line(expand("{batch}", rng), style, room) for _ in range(rng.randint(1, 3))]
    return stack(lines, 2 + size * rng.uniform(0.1, 0.5), 0, 2 + size * rng.random() / 2, ground)


def keys(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """One character in each cell of a keypad, a puzzle or a calendar; or one on its own."""
    ground = rng.choice((None, any_colour(rng), paper_colour(rng)))
    shape = rng.choice(("bare", "bare", "key", "round", "grid"))
    fill = any_colour(rng) if shape in ("key", "round") and rng.random() < 0.6 else None
    ink = ink_for(fill or ground or behind, rng)
    style = fonts.style(rng, size, ink, "text", CJK if rng.random() < 0.15 else [LATIN])
    pitch = round(style.size * (rng.uniform(3, 4.5) if shape == "bare" else rng.uniform(1.7, 2.6)))
    columns, rows = (rng.randint(1, max(1, min(most, room // pitch))) for most in (7, 4))
    if rng.random() < 0.45:
        columns, rows, pitch = 1, 1, round(1.8 * style.size)
    sheet = Sheet(columns * pitch + 1, rows * pitch + 1, ground)
    template, edge = rng.choice(("{d}", "{A}", "{lone}", "{lone}")), fill or ink
    gap, radius = {"key": (1 + pitch / 14, pitch / 7), "round": (2, pitch)}.get(shape, (0, 0))
    for x, y in pitch * np.array(list(np.ndindex(columns, rows))):
        if shape != "bare":
            sheet.box((x + gap, y + gap, x + pitch - gap, y + pitch - gap), fill, edge, radius)
        text = style.phrase(rng)[0] if style.face.script.square else expand(template, rng)
        line = set_line(text if columns * rows == 1 or rng.random() < 0.85 else "", style)
        sheet.write(line, x + (pitch - line.width) / 2, y + pitch / 2 + 0.36 * style.size, True)
    sheet.bare_inks = [] if fill else sheet.bare_inks
    return sheet
