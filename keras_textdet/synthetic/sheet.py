"""A flat surface to write and draw on, which remembers where its text is."""

from random import Random

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageOps

from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.lettering import Line, Style

LABEL_MARGIN = 1  # pixels; resampling spreads the ink this far
THINNEST_LABEL, CAPITAL_HEIGHT = 0.35, 0.7  # in font sizes; a dash is labelled as high as a capital


class Sheet:
    """With no `ground` it is transparent, and its ink lands straight on the scene."""

    def __init__(self, width: float, height: float, ground: Colour | None) -> None:
        size = max(round(width), 1), max(round(height), 1)
        self.image = Image.new("RGBA", size, (*ground, 255) if ground else 0)
        self.draw = ImageDraw.Draw(self.image)
        self.ground = ground
        self.words: list[Region] = []
        self.lines: list[Region] = []
        self.bare_inks: list[Colour] = []  # those that only the scene behind makes readable

    def write(self, line: Line, x: float, baseline: float) -> None:
        """Writes a line, unless it is empty or would run off the sheet."""
        style, x, baseline = line.style, round(x), round(baseline)
        edge = max(1, style.size // 22) if style.outline else 0
        drop = max(1, int(style.size * style.depth)) if style.shadow else 0
        margin = edge + LABEL_MARGIN

        def label(text: str, left: int, top: int, width: int, height: int) -> Region:
            if height < THINNEST_LABEL * style.size:
                bottom = max(top + height, 0)
                top = min(top, -round(CAPITAL_HEIGHT * style.size))
                height = bottom - top
            left, top = x + left - margin, baseline + top - margin
            right, bottom = left + width + drop + 2 * margin, top + height + drop + 2 * margin
            corners = np.roll(rectangle(left, top, right, bottom), -line.upright, 0)
            return Region(corners, text, directed=True)

        text = " ".join(word.text for word in line.words)
        whole = label(text, 0, line.top, line.width, line.height)
        if not text or (whole.polygon < 0).any() or (whole.polygon > self.image.size).any():
            return
        self.lines.append(whole)
        for word in line.words:
            self.words.append(label(word.text, word.x, word.y, *word.mask.size))
            self._paint(word.mask, x + word.x, baseline + word.y, style, edge, drop)
        if not (self.ground or style.outline):
            self.bare_inks += filter(None, (style.ink, style.foot))

    def _paint(self, mask: Image.Image, x: int, y: int, style: Style, edge: int, drop: int) -> None:
        if style.shadow:
            for offset in range(drop, 0, -max(1, drop // 4)):
                self.image.paste(style.shadow, (x + offset, y + offset), mask)
        if style.outline:
            disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * edge + 1,) * 2)
            swollen = cv2.dilate(np.asarray(ImageOps.expand(mask, edge)), disc)
            self.image.paste(style.outline, (x - edge, y - edge), Image.fromarray(swollen))
        self.image.paste(style.ink, (x, y), mask)
        if style.foot:
            fade = ImageChops.multiply(mask, Image.linear_gradient("L").resize(mask.size))
            self.image.paste(style.foot, (x, y), fade)

    def weather(self, rng: Random) -> None:
        """Grain and stains, as on wood, stone or rust, over the ink and the ground alike."""
        cells = [max(2, int(side / 2 / 20 ** rng.random())) for side in self.image.size]
        noise = np.random.default_rng(rng.getrandbits(32))
        stains = Image.fromarray(noise.integers(rng.randint(130, 220), 256, cells[::-1], np.uint8))
        stains = stains.resize(self.image.size, Image.Resampling.BILINEAR).convert("RGBA")
        self.image.paste(ImageChops.multiply(self.image, stains))
