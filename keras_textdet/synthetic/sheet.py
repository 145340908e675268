"""A flat surface to write and draw on, which remembers where its text is."""

import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw

from keras_textdet.arrays import Array
from keras_textdet.datasets.labels import Region
from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.text.glyphs import CAPITAL_HEIGHT
from keras_textdet.synthetic.text.lettering import Box, Line, Style, bounds, set_line

LABEL_MARGIN = 1  # pixels; resampling spreads the ink this far
THINNEST_LABEL = 0.3  # in sizes
PARTING_GAP = 1.15  # in sizes, or about 1.5 text heights: what parts two lines in one row


class Sheet:
    """With no `ground` it is transparent, and its ink lands straight on the scene."""

    def __init__(self, width: float, height: float, ground: Colour | None) -> None:
        self.width, self.height = max(round(width), 1), max(round(height), 1)
        self.image = Image.new("RGBA", (self.width, self.height), (*ground, 255) if ground else 0)
        self.draw = ImageDraw.Draw(self.image)
        self.ground = ground
        self.words: list[Region] = []
        self.lines: list[Region] = []
        self.bare_inks: list[Colour] = []  # those that only the scene behind makes readable
        self._claimed = np.zeros((self.height, self.width), bool)

    def claim(self, box: Box, beside: float = 0) -> bool:
        """Takes a box, if it is on the sheet and free, with `beside` free to its left and right."""
        left, top, right, bottom = map(round, box)
        if not (0 <= left < right <= self.width and 0 <= top < bottom <= self.height):
            return False
        if self._claimed[top:bottom, max(left - round(beside), 0) : right + round(beside)].any():
            return False
        self._claimed[top:bottom, left:right] = True
        return True

    def put(
        self, text: str, style: Style, x: float, y: float, align: float = 0, room: float = math.inf
    ) -> float:
        """Sets and writes a line on the baseline `y`, and says where it ends."""
        line = set_line(text, style, min(room, self.width if align else self.width - x))
        self.write(line, x - align * line.width, y)
        return x + (1 - align) * line.width

    def write(self, line: Line, x: float, y: float, fenced: bool = False) -> bool:
        """Writes a line from `x`, unless it would leave the sheet or run into another.

        A line that is `fenced`, by a rule or a change of ground, may come close to its neighbours.
        """
        style, x, y = line.style, round(x), round(y) + line.top
        beside = 0 if fenced or line.upright else PARTING_GAP * style.size
        if not self.claim((x, y, x + line.width, y + line.height), beside):
            return False
        edge = max(1, style.size // 22) if style.outline else 0
        drop = max(1, int(style.size * style.depth)) if style.shadow else 0
        self._paint_line(line, x, y, edge, drop)
        boxes = [_label_box(word.text, word.box, line) for word in line.words]
        texts, margin = [word.text for word in line.words], edge + LABEL_MARGIN
        x, y, far = x - line.left - margin, y - line.top - margin, 2 * margin + drop
        grown = np.add([bounds(boxes), *boxes], (x, y, x + far, y + far), dtype=np.float32)
        corners = [2, 1, 2, 3, 0, 3, 0, 1] if line.upright else [0, 1, 2, 1, 2, 3, 0, 3]
        whole, *words = grown[:, corners].reshape(-1, 4, 2)
        self.lines.append(Region(whole, " ".join(texts), directed=True))
        self.words += [Region(*pair, directed=True) for pair in zip(words, texts, strict=True)]
        if not (self.ground or style.outline):
            self.bare_inks += filter(None, (style.ink, style.foot))
        return True

    def _paint_line(self, line: Line, x: int, y: int, edge: int, drop: int) -> None:
        style, mask = line.style, line.mask()
        if style.shadow:
            for offset in range(drop, 0, -max(1, drop // 3)):
                self.paint(mask, x + offset, y + offset, style.shadow)
        if style.outline:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * edge + 1,) * 2)
            self.paint(cv2.dilate(np.pad(mask, edge), disc), x - edge, y - edge, style.outline)
        if style.palette:
            for text, (left, _, right, _), *_ in line.words:
                ink = style.palette[ord(text[0]) % len(style.palette)]
                self.paint(mask[:, left:right], x + left, y, ink)
        else:
            self.paint(mask, x, y, style.ink)
        if style.foot:
            fade = np.linspace(0, 1, len(mask), dtype=np.float32)[:, None]
            self.paint((mask * fade).astype(np.uint8), x, y, style.foot)

    def paint(self, mask: Array, x: float, y: float, ink: Colour) -> None:
        """Ink through a mask, with no label."""
        if mask.size:
            # Unlike a plain colour, a pasted image is multiplied by alpha on a transparent sheet.
            solid = Image.new("RGBA", mask.shape[::-1], ink)
            self.image.paste(solid, (round(x), round(y)), Image.fromarray(mask))

    def box(
        self, box: Box, fill: Colour | None, edge: Colour | None = None, radius: float = 0
    ) -> None:
        left, top, right, bottom = map(round, box)
        if right > left and bottom > top:
            radius = min(radius, (right - left) / 2 - 1, (bottom - top) / 2 - 1)
            self.draw.rounded_rectangle((left, top, right, bottom), max(int(radius), 0), fill, edge)

    def stamp(self, other: "Sheet", x: float, y: float) -> None:
        """Copies another sheet here, with its labels."""
        shift = np.array(corner := (round(x), round(y)), np.float32)
        # Ink on a transparent sheet is already multiplied by its alpha, which this mode says.
        matte = Image.frombytes("RGBa", other.image.size, other.image.tobytes())
        self.image.paste(other.image, corner, matte)
        for ours, theirs in ((self.words, other.words), (self.lines, other.lines)):
            ours += [Region(r.polygon + shift, r.text, directed=True) for r in theirs]
        self.bare_inks += [] if self.ground else other.bare_inks

    def inset(self, other: "Sheet", x: float, y: float) -> bool:
        """Stamps another sheet, if there is room for it."""
        if fits := self.claim((x, y, round(x) + other.width, round(y) + other.height)):
            self.stamp(other, x, y)
        return fits

    def weather(self, rng: Random, fading: bool = False) -> None:
        """Grain and stains, as on wood or rust; `fading` thins the ink instead, as of a stamp."""
        cells = [max(2, int(side / 2 / 20 ** rng.random())) for side in self.image.size]
        noise = np.random.default_rng(rng.getrandbits(32))
        stains = noise.integers(rng.randint(130, 220), 256, cells[::-1], np.uint8)
        stains = cv2.resize(stains, self.image.size)
        alpha = stains if fading else np.full_like(stains, 255)
        layer = Image.fromarray(cv2.merge([stains, stains, stains, alpha]))
        self.image.paste(ImageChops.multiply(self.image, layer))


def _label_box(text: str, box: Box, line: Line) -> Box:
    """The ink's box, but a sign or a stroke takes its line's height and a least width."""
    left, top, right, bottom = box
    size, least = line.style.size, THINNEST_LABEL * line.style.size
    if not line.upright and (bottom - top < least or not any(map(str.isalnum, text))):
        top, bottom = min(line.top, -CAPITAL_HEIGHT * size), max(line.top + line.height, 0)
    spare = max(least - (right - left), 0) / 2
    return left - spare, top, right + spare, bottom


def stack(
    lines: Sequence[Line], gap: float, align: float, margin: float, ground: Colour | None = None
) -> Sheet:
    """A sheet that fits lines one below another, or upright lines from right to left."""
    upright = any(line.upright for line in lines)
    sides = [(line.height, line.width) if upright else (line.width, line.height) for line in lines]
    length, depth = max(side[0] for side in sides), sum(side[1] + round(gap) for side in sides)
    outer = length + 2 * round(margin), depth - round(gap) + 2 * round(margin)
    sheet, y = Sheet(outer[upright], outer[not upright], ground), round(margin)
    for line, (along, across) in zip(lines, sides, strict=True):
        x = round(margin) + int(align * (length - along))
        left, top = (sheet.width - y - across, x) if upright else (x, y)
        sheet.write(line, left, top - line.top, fenced=True)
        y += across + round(gap)
    return sheet
