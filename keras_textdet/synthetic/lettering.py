"""Lines of text as masks, with each word's box measured on its ink."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw

from keras_textdet.synthetic.colours import Colour
from keras_textdet.synthetic.fonts import Face


@dataclass(frozen=True)
class Style:
    face: Face
    size: int
    ink: Colour
    case: str = "lower"  # the name of a str method
    tracking: float = 0.0  # extra room between letters, in sizes
    spacing: float = 1.0  # times the usual room between words
    outline: Colour | None = None
    shadow: Colour | None = None
    depth: float = 0.04  # of the shadow, in sizes; it is solid, like the side of a raised letter
    foot: Colour | None = None  # what the ink fades into, from top to bottom

    def word(self, rng: Random) -> str:
        return str(getattr(self.face.script.word(rng), self.case)())


@dataclass(frozen=True)
class Word:
    """`mask` is cropped to the ink; `x` and `y` are its corner in the line."""

    text: str
    mask: Image.Image
    x: int
    y: int


@dataclass(frozen=True)
class Line:
    """Words in reading order. Their ink starts at x = 0, and y = 0 is the baseline."""

    words: tuple[Word, ...]
    style: Style
    upright: bool = False  # it reads downward

    @property
    def width(self) -> int:
        return max((word.x + word.mask.width for word in self.words), default=0)

    @property
    def top(self) -> int:
        return min((word.y for word in self.words), default=0)

    @property
    def height(self) -> int:
        return max((word.y + word.mask.height for word in self.words), default=0) - self.top


def set_line(texts: list[str], style: Style, room: float = float("inf")) -> Line:
    """As many of the words as fit in `room` pixels, from the first."""
    space = style.face.at(style.size).getlength(" ")
    usual = max(space, 0.28 * style.size) + 0.06 * style.size
    gap = round(usual * style.spacing + 2 * style.tracking * style.size)
    words, x = [], 0
    for text in texts:
        mask, y = _ink(text, style)
        if x + mask.width > room:
            break
        words.append(Word(text, mask, x, y))
        x += mask.width + gap
    if style.face.script.right_to_left:
        words = [Word(w.text, w.mask, x - gap - w.x - w.mask.width, w.y) for w in words]
    return Line(tuple(words), style)


def fill_line(style: Style, room: float, rng: Random, most_words: int = 30) -> Line:
    return set_line([style.word(rng) for _ in range(most_words)], style, room)


def set_upright(text: str, style: Style) -> Line:
    """One word with its letters stacked, as on a hanging sign."""
    letters = [_ink(letter, style)[0] for letter in text]
    gap = round(0.15 * style.size)
    height = sum(letter.height + gap for letter in letters) - gap
    mask = Image.new("L", (max(letter.width for letter in letters), height))
    y = 0
    for letter in letters:
        mask.paste(letter, ((mask.width - letter.width) // 2, y))
        y += letter.height + gap
    return Line((Word(text, mask, 0, -height),), style, len(text) > 1)


def _ink(text: str, style: Style) -> tuple[Image.Image, int]:
    """A mask cropped to the ink, and its top from the baseline."""
    font, size = style.face.at(style.size), style.size
    pieces = list(text) if style.tracking and not style.face.script.shaped else [text]
    advances = [font.getlength(piece) + style.tracking * size for piece in pieces]
    mask = Image.new("L", (round(sum(advances)) + 2 * size, 3 * size))
    draw, x = ImageDraw.Draw(mask), float(size)
    for piece, advance in zip(pieces, advances, strict=True):
        draw.text((round(x), 2 * size), piece, 255, font, anchor="ls")
        x += advance
    box = mask.getbbox() or (0, 0, 1, 1)
    return mask.crop(box), box[1] - 2 * size
