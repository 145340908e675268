"""Single glyphs as masks: from a font, or as a dot-matrix, bitmap or segment device shows them."""

import math
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, cast

import cv2
import numpy as np
from PIL import ImageFont

from keras_textdet.arrays import Array
from keras_textdet.synthetic.text.scripts import Script

Device = Literal["font", "hinted", "dots", "pixels", "segments"]
CAPITAL_HEIGHT = 0.71  # in sizes; every font is scaled to this
MASTER_SIZES = 48, 100  # glyphs are kept at these sizes and scaled, which is faster than drawing
# Each segment's ends, on a grid two wide and four high; then the segments that a character lights.
_SEGMENTS = "0020 2022 2224 0424 0204 0002 0222 0404 0101 0303".split()
_LIT = "012345 12 01346 01236 1256 02356 023456 012 0123456 012356 6 0345 03456 7 89".split()


@dataclass(frozen=True, eq=False)
class Face:
    """A font file, or Pillow's built-in font for no path, with the script that it is to write."""

    path: Path | None
    script: Script
    lacks: frozenset[str] = frozenset()  # of the signs that any script may be mixed with
    bold: bool = False
    italic: bool = False
    monospaced: bool = False

    def at(self, size: int) -> ImageFont.FreeTypeFont:
        if self.path is None:
            return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
        layout = ImageFont.Layout.RAQM if self.script.shaped else ImageFont.Layout.BASIC
        return ImageFont.truetype(self.path, size, layout_engine=layout)

    @cached_property
    def scale(self) -> float:
        if not self.script.tallest.upper().isupper():
            return 1.0
        height = -self.at(100).getbbox(self.script.tallest.upper()[0], anchor="ls")[1]
        return float(np.clip(100 * CAPITAL_HEIGHT / max(height, 1), 0.85, 1.5))


class Glyph(NamedTuple):
    """`mask` is cropped to the ink; `left` and `top` are from the pen's place on the baseline."""

    mask: Array
    left: int
    top: int
    advance: float


class Pen(dict[str, Glyph]):
    """The glyphs of one face at one size, each drawn when first asked for.

    `stretch` widens them, and `swell` thickens their strokes or dots, from 0 to 1.
    """

    def __init__(self, face: Face, size: int, stretch: float, swell: float, device: Device) -> None:
        self.face, self.size, self.stretch, self.swell = face, size, stretch, swell
        self.device, wanted = device, round(size * face.scale)
        self.rendered = MASTER_SIZES[wanted > 1.2 * MASTER_SIZES[0]]
        if device == "hinted":
            self.rendered = wanted
        elif device != "font":
            rows = 16 if face.script.square else 10 if device == "dots" else 13 + size % 8
            self.rendered = min(wanted, round(rows * face.scale))
        self.zoom = wanted / self.rendered

    def __missing__(self, text: str) -> Glyph:
        # Raised and lowered signs are made from plain ones, which every font has.
        shift = unicodedata.decomposition(text).partition(">")[0] if len(text) == 1 else ""
        if shift in ("<super", "<sub"):
            small = pen(self.face, round(0.68 * self.size), self.stretch, 0, "font")
            glyph = small[unicodedata.normalize("NFKC", text).replace("−", "-")]
            rise = round(self.size * (0.36 if shift == "<super" else -0.16))
            return self.setdefault(text, glyph._replace(top=glyph.top - rise))
        glyph = self._segments(text) if self.device == "segments" else self._from_font(text)
        x, y, width, height = cv2.boundingRect(glyph.mask) if glyph.mask.size else (0, 0, 0, 0)
        mask = glyph.mask[y : y + height, x : x + width]
        return self.setdefault(text, Glyph(mask, glyph.left + x, glyph.top + y, glyph.advance))

    def _from_font(self, text: str) -> Glyph:
        bitmap, down = self.device in ("dots", "pixels"), self.zoom
        mask, left, top, advance = _render(self.face, self.rendered, text, "1" if bitmap else "L")
        advance *= (across := down * self.stretch)
        if not mask.size or across == down == 1:
            return Glyph(mask, left, top, advance)
        grow = 0 if bitmap else int(self.swell * self.rendered / 25)
        if bitmap:
            radius = 2.7 + 1.6 * self.swell if self.device == "dots" else 8
            mask = np.kron(mask, np.hypot(*np.mgrid[-3.5:4, -3.5:4]) < radius)
            left, top, across, down = 8 * left, 8 * top, across / 8, down / 8
        # Padding out to whole pixels keeps every letter on the baseline.
        x, y = math.floor(left * across), math.floor((top - grow) * down)
        spare = grow + math.ceil(1 / min(across, down))
        borders = round(top - y / down), spare, round(left - x / across), spare
        mask = cv2.copyMakeBorder(mask, *borders, cv2.BORDER_CONSTANT)
        mask = cv2.dilate(mask, np.ones((grow + 1,) * 2, np.uint8)) if grow else mask
        smoothly = cv2.INTER_AREA if down < 1 else cv2.INTER_LINEAR
        mask = cv2.resize(mask, None, None, across, down, smoothly)
        return Glyph(mask, x, y, advance + grow * across)

    def _segments(self, text: str) -> Glyph:
        lit = dict(zip("0123456789-CE.:", _LIT, strict=True)).get(text, "")
        stroke, lean = 4 * (1.5 + 2.5 * self.swell), 0.12 * (self.size % 2)
        mask: Array = np.zeros((128, 96), np.uint8)
        for segment in lit:
            ends = np.array(list(_SEGMENTS[int(segment)]), int).reshape(2, 2) * (24, 25) + 14.0
            ends += np.sign(ends[::-1] - ends) * (0.75 * stroke + 1)
            ends[:, 0] += lean * (114 - ends[:, 1])
            cv2.polylines(mask, [np.rint(ends).astype(np.int32)], False, (255,), round(stroke))
        down = CAPITAL_HEIGHT * self.size / 108
        mask = cv2.resize(mask, None, None, down * self.stretch, down, cv2.INTER_AREA)
        advance = (stroke + (14 if text in ".:" else 62)) * down * self.stretch
        return Glyph(mask, 0, round(-120 * down), advance)


pen, _font = lru_cache(32)(Pen), lru_cache(800)(Face.at)


@lru_cache(30_000)
def _render(face: Face, size: int, text: str, mode: str) -> Glyph:
    font = _font(face, size)
    ink, (left, top) = font.getmask2(text, mode, anchor="ls")
    mask = np.frombuffer(bytes(ink), np.uint8).reshape(ink.size[::-1])
    return Glyph(mask, left, top, font.getlength(text, mode))
