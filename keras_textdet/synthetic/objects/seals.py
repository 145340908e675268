"""Round seals and badges, with text along their rims."""

import math
from dataclasses import replace
from random import Random

import numpy as np

from keras_textdet.synthetic.bending import on_circle
from keras_textdet.synthetic.colours import Colour, any_colour, brightness, ink_for, vivid_colour
from keras_textdet.synthetic.decoys.marks import draw_icon, ring, star, stroke
from keras_textdet.synthetic.sheet import Sheet, stack
from keras_textdet.synthetic.text import CJK, LATIN, SCRIPTS, Fonts, expand, set_line


def seal(fonts: Fonts, size: int, room: int, behind: Colour, rng: Random) -> Sheet:
    """Stamped in red or blue on a pale ground, and otherwise printed on a disc."""
    radius = round(max(min(size * rng.uniform(3, 5), room / 2), 48))
    disc = None if brightness(behind) > 190 and rng.random() < 0.8 else any_colour(rng)
    ink = ink_for(disc, rng) if disc else vivid_colour(rng)
    size, scripts = max(min(size, radius // 3), 13), rng.choice((CJK[:2], [LATIN], SCRIPTS))
    style = fonts.style(rng, size, ink, "text" if rng.random() < 0.6 else "display", scripts)
    style = replace(style, case="upper", tracking=rng.uniform(0, 0.3), stretch=rng.uniform(0.65, 1))
    sheet, rim = Sheet(2 * radius, 2 * radius, None), rng.uniform(1, 1 + radius / 25)
    middle = radius - rim - size * rng.uniform(0.75, 1) - 2
    inner, shapes = middle - size, np.zeros(sheet.image.size, np.uint8)
    if disc:
        sheet.draw.ellipse((2, 2, 2 * radius - 3, 2 * radius - 3), disc)
    stroke(shapes, radius + ring(radius - rim / 2 - 2), rim)
    if rng.random() < 0.4:
        stroke(shapes, radius + ring(middle - 0.8 * size), 1)
    if (emblem := rng.random()) < 0.3:
        stroke(shapes, radius + inner * 0.65 * star(5, 0.4), 1, True)
    elif emblem < 0.55:
        draw_icon(sheet, radius - inner / 2, radius - inner / 2, inner, ink, rng)
    else:
        text = rng.choice((style.phrase(rng, 2), expand("{date}", rng)))
        sheet.put(text, style.scaled(0.85), radius, radius + 0.3 * size, 0.5, 1.7 * inner)
    sheet.paint(shapes, 0, 0, ink)
    upper = rng.uniform(2.2, 4.8)
    lower = rng.choice((expand("{d13}", rng), " ".join(style.words(rng, 3)), ""))
    for text, way, angle, arc_style in (
        (style.face.script.space.join(style.words(rng, 14)), 1, upper, style),
        (lower, -1, 2 * math.pi - upper - 3 * size / middle, style.scaled(rng.uniform(0.5, 1))),
    ):
        flat = stack([set_line(text, arc_style, angle * middle)], 0, 0, 2)
        arc, corner = on_circle(flat, way * middle)
        sheet.stamp(arc, *(radius + corner))
    sheet.bare_inks = [] if disc else [ink]
    if not disc and rng.random() < 0.6:
        sheet.weather(rng, fading=True)
    return sheet
