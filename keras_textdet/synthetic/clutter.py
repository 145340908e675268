"""Things that look like text and are not, and plain backgrounds to put them on."""

from random import Random

import cv2
import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.synthetic.colours import Colour, any_colour, ink_for
from keras_textdet.synthetic.sheet import Sheet


def backdrop(width: int, height: int, rng: Random) -> Pixels:
    """Walls and floors: blocks of colour under uneven light and a little grain."""
    pixels: Pixels = np.full((height, width, 3), any_colour(rng), np.uint8)
    noise = np.random.default_rng(rng.getrandbits(32))
    for _ in range(rng.randint(2, 12)):
        centre = rng.uniform(0, width), rng.uniform(0, height)
        sides = width * rng.random() ** 2, height * rng.random()
        corners = cv2.boxPoints((centre, sides, rng.choice((0, 90)) + rng.gauss(0, 8)))
        cv2.fillConvexPoly(pixels, corners.astype(np.int32), any_colour(rng), cv2.LINE_AA)
    for cells, strength in ((4, 25), (rng.randint(20, 200), rng.uniform(0, 10))):
        shade = noise.normal(0, strength, (cells, cells, 1)).astype(np.int16).repeat(3, 2)
        pixels = cv2.add(pixels, cv2.resize(shade, (width, height)), dtype=cv2.CV_8U)
    return pixels


def draw_icon(sheet: Sheet, x: float, y: float, side: float, ink: Colour, rng: Random) -> None:
    """A star, a cog, an arrow or a badge: solid shapes that no alphabet has."""
    points = rng.choice((3, 4, 5, 6, 8))
    turn = np.linspace(0, 2 * np.pi, 2 * points, endpoint=False) + rng.randrange(4) * np.pi / 2
    radius = np.tile((1, rng.uniform(0.35, 1)), points)
    outline = np.stack([np.cos(turn), np.sin(turn)], -1) * radius[:, None]
    if rng.random() < 0.25:
        arrow = np.array([(-1, 0.3), (0, 0.3), (0, 0.8), (1, 0), (0, -0.8), (0, -0.3), (-1, -0.3)])
        outline = (arrow * rng.choice((1, -1)))[:, :: rng.choice((1, -1))]
    if rng.random() < 0.4:
        sheet.draw.rounded_rectangle((x, y, x + side, y + side), int(side * rng.random() / 2), ink)
        outline, ink = 0.65 * outline, ink_for(ink, rng)
    sheet.draw.polygon(((outline + 1) * side / 2 + (x, y)).ravel().tolist(), ink)


def draw_bars(sheet: Sheet, box: tuple[float, ...], ink: Colour, rng: Random) -> None:
    x, top, right, bottom = map(round, box)
    while x < right:
        bar = rng.randint(1, 4)
        sheet.draw.rectangle((x, top, x + bar - 1, bottom), ink)
        x += bar + rng.randint(1, 4)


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


def icons(unit: int, rng: Random) -> Sheet:
    count, ground, step = rng.randint(1, 7), any_colour(rng), unit * rng.uniform(1.2, 2)
    sheet, ink = Sheet(count * step, step, rng.choice((ground, None))), ink_for(ground, rng)
    for index in range(count):
        draw_icon(sheet, index * step + (step - unit) / 2, (step - unit) / 2, unit, ink, rng)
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


DECOYS = (fence, windows, bricks, stripes, vents, blinds, icons)
