"""Marks found among text: icons, bullets, check boxes, rules, bar codes and line art."""

from random import Random

import cv2
import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.media.warping import resize
from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import Box, Style, set_line

# Strokes through points of a 10x10 grid, each given as two digits; "o" starts a circle.
ICONS = (
    "154882|0595 629568|235683|0191 0595 0999|o443 6699|141989845014|o522 19266689|o554 525575|"
    "0292980802 025692|106082891910|01314292980801|5056 235683 07099997|o551 o554|20299520|"
    "o151 o551 o951|0999 1916 4912 7904|0292 22297972 4060|178772502217 4969|19288190|"
    "599492715331120459|o551 5052 5859 0525 8595|03337079360603|1141441411 6191946461"
).split("|")


def stroke(mask: Array, points: Array, width: float, filled: bool = False) -> None:
    """A smooth line through the points, as smooth as the edge of a letter."""
    fixed = [np.rint(np.multiply(points, 8)).astype(np.int32)]
    if filled:
        cv2.fillPoly(mask, fixed, (255,), cv2.LINE_AA, 3)
    cv2.polylines(mask, fixed, False, (255,), max(1, round(width)), cv2.LINE_AA, 3)


def ring(radii: Array | float, points: int = 48) -> Array:
    angles = np.linspace(0, 2 * np.pi, points + 1)
    return np.stack([np.sin(angles), -np.cos(angles)], -1) * np.reshape(radii, (-1, 1))


def star(points: int, inner: float) -> Array:
    return ring(np.resize((1, inner), 2 * points + 1), 2 * points)


def draw_icon(sheet: Sheet, x: float, y: float, side: float, ink: Colour, rng: Random) -> None:
    """A pictogram, a star or a cog, at times cut out of a badge."""
    mask, width, filled = np.zeros((64, 64), np.uint8), rng.randint(3, 7), rng.random() < 0.4
    if rng.random() < 0.3:
        stroke(mask, 32 + 26 * star(rng.choice((3, 4, 5, 5, 8)), rng.uniform(0.4, 1)), 2, True)
    else:
        for path in rng.choice(ICONS).split():
            digits = np.array(list(path.lstrip("o")), int)
            points = digits[:2] + ring(digits[2]) if "o" in path else digits.reshape(-1, 2)
            stroke(mask, 9 + 5 * points, width, filled)
    if rng.random() < 0.3:
        badge = np.zeros((96, 96), np.uint8)
        stroke(badge, 48 + 46 * ring(1), 1, True)
        mask = np.where(np.pad(mask, 16) > 127, 0, badge | rng.choice((0, 255))).astype(np.uint8)
    sheet.paint(resize(mask, max(round(side), 2), max(round(side), 2)), x, y, ink)


def draw_bullet(sheet: Sheet, x: float, baseline: float, style: Style, shape: int) -> None:
    """Shapes 0 to 2 are bullets; 3 to 6 are check boxes and radio buttons, empty or ticked."""
    mask, square = np.zeros((48, 48), np.uint8), star(4, 1)[1::2][[0, 1, 2, 3, 0]]
    outline = (ring(8), 12 * square, ring(12, 3), 26 * square, ring(19))[min(shape, 3 + shape % 2)]
    stroke(mask, 24 + outline, 3, shape < 3)
    if shape > 4:
        stroke(mask, np.array([(12, 24), (21, 34), (38, 10)]) if shape == 5 else 24 + ring(5), 7)
    sheet.paint(resize(mask, style.size, style.size), x, baseline - 0.85 * style.size, style.ink)


def draw_rule(sheet: Sheet, left: float, right: float, y: float, style: Style, mark: str) -> None:
    """A row of one typed mark on a baseline, or a solid line for no mark."""
    if mark:
        line = set_line(mark * int(5 * (right - left) / style.size), style, right - left)
        sheet.paint(line.mask(), left, y + line.top, style.ink)
    elif right > left:
        sheet.draw.line((left, y, right, y), style.ink, 1 + style.size // 24)


def draw_code(sheet: Sheet, box: Box, ink: Colour, rng: Random) -> None:
    """A bar code in a wide box, or a square code with its three finder patterns."""
    width, height = max(round(box[2] - box[0]), 4), max(round(box[3] - box[1]), 4)
    noise, side = np.random.default_rng(rng.getrandbits(32)), rng.choice((21, 25, 33))
    bars = width > 1.5 * height
    cells = noise.random((1, width // rng.randint(1, 3)) if bars else (side, side)) < 0.5
    if not bars:
        reach = abs(np.mgrid[-3:5, -3:5]).max(0)
        for corner in (cells, cells[::-1], cells[:, ::-1]):
            corner[:8, :8] = ~np.isin(reach, (2, 4))
    mask = cv2.resize(cells * np.uint8(255), (width, height), interpolation=cv2.INTER_AREA)
    sheet.paint(mask, box[0], box[1], ink)


def screen_tone(width: int, height: int, rng: Random) -> Array:
    """Patches of dots or hatching, which may grow heavier from top to bottom."""
    pitch = rng.randint(3, 10)
    x, y = np.mgrid[:pitch, :pitch] * 2 * np.pi / pitch
    cell = rng.choice((np.cos(x) * np.cos(y), np.cos(x) * np.cos(y), np.cos(x + y), np.cos(x)))
    tiled = np.tile((127 + 127 * cell).astype(np.uint8), (height // pitch + 1, width // pitch + 1))
    level = np.linspace(rng.randint(120, 230), rng.randint(120, 230), height).astype(np.uint8)
    tone = cv2.multiply(cv2.subtract(tiled[:height, :width], level[:, None].repeat(width, 1)), 5)
    hills = np.frombuffer(rng.randbytes(25), np.uint8).reshape(5, 5)
    inside = cv2.resize(hills, (width, height), interpolation=cv2.INTER_CUBIC) > rng.randint(0, 150)
    return cv2.max(tone * inside, cv2.blur(cv2.Canny(inside * np.uint8(255), 1, 1), (2, 2)))


def line_art(width: int, height: int, rng: Random) -> Array:
    """Pen strokes: outlines, locks of hair, hatching, and at times lines of speed."""
    mask, noise = np.zeros((height, width), np.uint8), np.random.default_rng(rng.getrandbits(32))
    for _ in range(3 + width * height // 5000):
        turns = rng.uniform(0, 7) + noise.normal(rng.gauss(0, 0.25), 0.15, 14).cumsum()
        steps = np.stack([np.cos(turns), np.sin(turns)], -1) * 16 ** rng.random()
        path, apart = steps.cumsum(0) + noise.random(2) * (width, height), noise.normal(0, 4, 2)
        filled, thickness = rng.random() < 0.12, rng.choice((1, 1, 1, 2, 3))
        for copy in range(rng.choice((1, 1, 2, 6))):
            stroke(mask, path[: rng.randint(6, 14)] + copy * apart, thickness, filled)
    if rng.random() < 0.2:
        for ray in ring(1, 60) + noise.normal(0, 0.03, (61, 2)):
            stroke(mask, (0.5 + np.outer((rng.uniform(0.25, 0.45), 1), ray)) * (width, height), 1)
    return mask
