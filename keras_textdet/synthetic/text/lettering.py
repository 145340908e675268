"""Lines of text, with each word's box measured on its ink."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from keras_textdet.arrays import Array
from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.text.glyphs import Device, Face, Pen, pen
from keras_textdet.synthetic.text.patterns import expand
from keras_textdet.synthetic.text.scripts import LEXICON_SIZE

Box = tuple[float, float, float, float]  # left, top, right, bottom
Mark = tuple[int, int, int, int, Array]  # a glyph's box and mask
TOPIC_WORDS = 60  # large scripts repeat a few words in one style, to draw fewer glyphs


@dataclass(frozen=True)
class Style:
    face: Face
    bold_face: Face
    latin_face: Face  # for the figures and signs that `face` lacks
    size: int
    ink: Colour
    topic: int = 0  # where its words start in the lexicon
    case: str = "lower"  # the name of a str method
    tracking: float = 0.0  # extra room between letters, in sizes
    spacing: float = 1.0  # times the usual room between words
    stretch: float = 1.0
    swell: float = 0.0
    device: Device = "font"
    outline: Colour | None = None
    shadow: Colour | None = None
    depth: float = 0.04  # of the shadow, in sizes; it is solid, like the side of a raised letter
    foot: Colour | None = None  # what the ink fades into, from top to bottom
    palette: tuple[Colour, ...] = ()  # inks that vary from word to word, as in an editor

    def bold(self, scale: float = 1) -> "Style":
        return replace(self.scaled(scale), face=self.bold_face)

    def scaled(self, scale: float) -> "Style":
        """Never too small to read."""
        return replace(self, size=max(round(self.size * scale), 9 + 2 * self.face.script.square))

    def words(self, rng: Random, count: int) -> list[str]:
        script = self.face.script
        span = TOPIC_WORDS if script.square or script.shaped else LEXICON_SIZE
        numbers = ((self.topic + int(rng.random() * span)) % LEXICON_SIZE for _ in range(count))
        return [getattr(script.lexicon[number], self.case)() for number in numbers]

    def phrase(self, rng: Random, most_words: int = 3) -> str:
        text = self.face.script.space.join(self.words(rng, rng.randint(1, most_words)))
        return text[0].upper() + text[1:]

    def prose(self, rng: Random, room: float) -> str:
        """Enough to fill `room`, with punctuation and a few figures."""
        script = self.face.script
        words = self.words(rng, 2 + int(max(room, 0) / self.size / 1.5))
        for _ in range(round(len(words) * rng.random() / 3)):
            index = rng.randrange(len(words))
            words[index] = words[index].rstrip(script.stops) + rng.choice(script.stops)
        if rng.random() < (0.15 if script.square else 0.4):
            words[rng.randrange(len(words))] = expand("{aside}", rng)
        return script.space.join(words)

    def pen_for(self, text: str) -> tuple[Pen, str]:
        """A pen, and as much of the text as it can write."""
        face = self.face
        if not face.lacks.isdisjoint(text):
            face = self.latin_face if max(text) < "\u0250" else face
            text = "".join(character for character in text if character not in face.lacks)
        return pen(face, self.size, self.stretch, self.swell, self.device), text

    @cached_property
    def height(self) -> int:
        """From the top of tall letters to the bottom of deep ones."""
        return max(set_line(self.face.script.tallest, self).height, round(0.8 * self.size))


class Word(NamedTuple):
    text: str
    box: tuple[int, int, int, int]
    marks: list[Mark]
    shift: int = 0  # from the marks to the box, along the line


class Line:
    """Words in reading order. y = 0 is the baseline or, for an `upright` line, its start."""

    def __init__(self, words: list[Word], style: Style, upright: bool = False) -> None:
        self.words, self.style, self.upright = words, style, upright
        self.left, self.top, right, bottom = bounds([word.box for word in words] or [(0, 0, 0, 0)])
        self.width, self.height = right - self.left, bottom - self.top

    def mask(self) -> Array:
        mask = np.zeros((self.height, self.width), np.uint8)
        for word in self.words:
            x, y = word.shift - self.left, -self.top
            for left, top, right, bottom, glyph in word.marks:
                patch = mask[top + y : bottom + y, left + x : right + x]
                patch |= glyph
        return mask


def bounds(boxes: list) -> tuple[int, int, int, int]:
    lefts, tops, rights, bottoms, *_ = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def set_line(text: str, style: Style, room: float = math.inf, justify: bool = False) -> Line:
    """As much of the text as fits in `room` pixels. Only a first or unspaced word is cut."""
    script, size = style.face.script, style.size
    space = max(style.pen_for("")[0][" "].advance, 0.26 * size) * style.spacing
    effects = 0.09 * bool(style.outline) + style.depth * bool(style.shadow)
    extra, least = (1.7 * style.tracking + effects) * size, max(3, 0.25 * size)
    placed: list[tuple[Word, float]] = []
    end = bearing = 0.0
    for piece in text.split():
        gap = min(max(bearing + space, least), 0.8 * size) + extra
        word, advance, whole = _set_word(piece, style, room - (end and end + gap))
        if word and (whole or not placed or not script.space):
            left, _, right, _ = word.box
            placed.append((word, end and end + gap + min(max(left, 0), 0.15 * size)))
            end, bearing = placed[-1][1] + right - left, advance - right
        if not whole:
            break
    slack = min((room - end) / (len(placed) - 1), 0.3 * size) if justify and placed[1:] else 0
    words = []
    for index, ((text, (left, top, right, bottom), marks, _), x) in enumerate(placed):
        x += index * slack
        shift = round(-x - right if script.right_to_left else x - left)
        words.append(Word(text, (left + shift, top, right + shift, bottom), marks, shift))
    return Line(words, style)


def _set_word(text: str, style: Style, room: float) -> tuple[Word | None, float, bool]:
    """The start of a word that fits, its advance, and whether that is all of it."""
    glyphs, text = style.pen_for(text)
    script, tracking = glyphs.face.script, style.tracking * style.size
    backwards = script.right_to_left and text[:1] in script.characters
    units = text.split() if script.shaped else text[::-1] if backwards else text
    marks: list[Mark] = []
    x, whole = 0.0, True
    for count, unit in enumerate(units):
        mask, left, top, advance = glyphs[unit]
        x += tracking if advance and count else 0  # an accent stays on its letter
        height, width = mask.shape
        left += round(x)
        if left + width - (marks[0][0] if marks else left) > room:
            text, whole = text[-count:] if backwards else text[:count], False
            break
        if width:
            marks.append((left, top, left + width, top + height, mask))
        x += advance
    return Word(text, bounds(marks), marks) if marks else None, x, whole


def set_upright(text: str, style: Style, room: float = math.inf) -> Line:
    """One word with its characters one below another, as in a Japanese column."""
    glyphs, text = style.pen_for("".join(text.split()))
    size, square = style.size, style.face.script.square
    step, marks = size * (1 + style.tracking), []
    text = text[: int(min(len(text), max(room, 0) // step))]
    if len(text) < 2:
        return set_line(text, style)
    for row, character in enumerate(text):
        mask = np.rot90(glyphs[character].mask, -(character in "ー()–"))
        height, width = mask.shape
        x, y = -width / 2, row * step + (size - height) / 2
        if square and character in "，。、":
            x, y = 0.42 * size - width, row * step + 0.1 * size
        if width:
            marks.append((round(x), round(y), round(x) + width, round(y) + height, mask))
    return Line([Word(text, bounds(marks), marks)] if marks else [], style, upright=True)
