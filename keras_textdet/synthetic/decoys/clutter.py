"""Rows of like shapes, as on buildings and machines."""

from random import Random

import numpy as np

from keras_textdet.synthetic.colours import BLACK, Colour, any_colour, ink_for
from keras_textdet.synthetic.decoys.marks import draw_code, draw_icon, line_art, screen_tone
from keras_textdet.synthetic.sheet import Sheet


def fence(unit: int, rng: Random) -> Sheet:
    posts, height, ink = rng.randint(6, 24), unit * rng.uniform(1.5, 6), any_colour(rng)
    sheet = Sheet(posts * unit, height, None)
    thickness, lean = max(1, round(unit * rng.uniform(0.1, 0.6))), rng.choice((0, 0, 1)) * unit
    for x in range(unit // 2, posts * unit, unit):
        sheet.draw.line((x - lean, 0, x + lean, height), ink, thickness)
        sheet.draw.line((x + lean, 0, x - lean, height), ink, thickness)
    for y in rng.sample((0.1, 0.3, 0.8, 0.95), rng.randint(1, 3)):
        sheet.draw.line((0, y * height, posts * unit, y * height), ink, max(1, thickness // 2))
    return sheet


def windows(unit: int, rng: Random) -> Sheet:
    wall = any_colour(rng)
    return _tiles(unit, unit * rng.uniform(1, 1.8), rng.uniform(0.2, 0.5), 0, wall, rng)


def bricks(unit: int, rng: Random) -> Sheet:
    mortar = (rng.randint(120, 230),) * 3
    return _tiles(2.2 * unit, unit, rng.uniform(0.08, 0.2), 0.5, mortar, rng)


def stripes(unit: int, rng: Random) -> Sheet:
    """An awning, a crossing or a row of books."""
    count, height, ground = rng.randint(4, 16), unit * rng.uniform(1, 4), any_colour(rng)
    sheet, ink = Sheet(2 * count * unit, height, rng.choice((ground, None))), ink_for(ground, rng)
    width, radius = unit * rng.uniform(0.7, 1.5), rng.choice((0, unit // 3))
    for x in range(0, 2 * count * unit, 2 * unit):
        sheet.draw.rounded_rectangle((x, 0, x + round(width), round(height)), radius, ink)
    return sheet


def vents(unit: int, rng: Random) -> Sheet:
    """Rows of holes or slots, as in a grille or a keyboard."""
    width, height = unit * rng.uniform(0.4, 1.5), unit * rng.uniform(0.5, 1.5)
    columns, rows, ground = rng.randint(5, 20), rng.choice((1, 2, 3, 8)), any_colour(rng)
    sheet, ink = Sheet(columns * width, rows * height, ground), ink_for(ground, rng)
    hole = np.array([width, height]) * [rng.uniform(0.15, 0.4), rng.uniform(0.2, 0.42)]
    draw = rng.choice((sheet.draw.ellipse, sheet.draw.rectangle))
    for cell in np.ndindex(columns, rows):
        centre = np.add(cell, 0.5) * (width, height)
        draw([*(centre - hole), *(centre + hole)], ink)
    return sheet


def blinds(unit: int, rng: Random) -> Sheet:
    """Slats, steps or a shutter."""
    pitch, ground = max(3, round(unit * rng.uniform(0.3, 1))), any_colour(rng)
    sheet = Sheet(unit * rng.uniform(3, 14), pitch * rng.randint(5, 25), ground)
    ink, slat = ink_for(ground, rng), max(1, round(pitch * rng.uniform(0.15, 0.6)))
    for y in range(0, sheet.image.height, pitch):
        sheet.draw.line((0, y, sheet.image.width, y), ink, slat)
    return sheet


def bars(unit: int, rng: Random) -> Sheet:
    """Solid blocks where words might be, as on a redacted page."""
    rows, width, ground = rng.randint(1, 4), unit * rng.uniform(3, 12), any_colour(rng)
    pitch, ink = unit * rng.uniform(1, 2), rng.choice((BLACK, ink_for(ground, rng)))
    sheet = Sheet(width, rows * pitch, rng.choice((ground, None)))
    for row in range(rows):
        x = unit * rng.random()
        while (end := x + unit * rng.uniform(1, 5)) < width or x < unit:
            sheet.draw.rectangle((x, row * pitch, end, row * pitch + unit), ink)
            x = end + unit * rng.uniform(0.2, 2)
    return sheet


def icons(unit: int, rng: Random) -> Sheet:
    count, ground, step = rng.randint(1, 7), any_colour(rng), unit * rng.uniform(1.2, 2)
    sheet, ink = Sheet(count * step, step, rng.choice((ground, None))), ink_for(ground, rng)
    for index in range(count):
        draw_icon(sheet, index * step + (step - unit) / 2, (step - unit) / 2, unit, ink, rng)
    return sheet


def print_sample(unit: int, rng: Random) -> Sheet:
    """A bar code, a square code, screen tone or line art."""
    width, height, ground = unit * rng.choice((5, 5, 10)), 5 * unit, any_colour(rng)
    sheet, ink = Sheet(width, height, ground), ink_for(ground, rng)
    if rng.random() < 0.5:
        draw_code(sheet, (3, 3, width - 3, height - 3), ink, rng)
    else:
        sheet.paint(rng.choice((line_art, screen_tone))(width, height, rng), 0, 0, ink)
    return sheet


def _tiles(
    width: float, height: float, joint: float, stagger: float, ground: Colour, rng: Random
) -> Sheet:
    columns, rows, gap = rng.randint(4, 12), rng.randint(1, 8), max(1, joint * min(width, height))
    sheet = Sheet(columns * width + gap, rows * height + gap, ground)
    tile = ink_for(ground, rng)
    for row in range(rows):
        for column in range(-1, columns):
            x, y, shade = (column + stagger * (row % 2)) * width, row * height, rng.uniform(0.7, 1)
            colour = tuple(round(channel * shade) for channel in tile)
            sheet.draw.rectangle((x + gap, y + gap, x + width, y + height), colour)
    return sheet


DECOYS = (fence, windows, bricks, stripes, blinds, bars, *2 * (vents, icons, print_sample))
