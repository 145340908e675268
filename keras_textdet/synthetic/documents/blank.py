"""What every document starts from."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from keras_textdet.synthetic.colours import BLACK, WHITE, any_colour, ink_for, mix, paper_colour
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import SCRIPTS, Fonts, Role, Script, Style


def blank(
    fonts: Fonts,
    width: int,
    height: int,
    rng: Random,
    role: Role = "text",
    scripts: Sequence[Script] = SCRIPTS,
    dark_share: float = 0.05,
) -> tuple[Sheet, Style]:
    """An empty sheet, and a style for its body text."""
    ground, ink = paper_colour(rng), mix(BLACK, WHITE, 0.4 * rng.random() ** 2)
    if rng.random() < dark_share:
        ground = mix((rng.randint(0, 45),) * 3, any_colour(rng), 0.15 * rng.random())
        ink = (rng.randint(170, 255),) * 3
    elif rng.random() < 0.12:
        ground = mix(WHITE, any_colour(rng), rng.random() ** 2)
        ink = ink_for(ground, rng)
    size = min(10.5 * 3.3 ** rng.triangular(0, 1, 0.3), width / 12, height / 6)
    style = fonts.style(rng, size, ink, role, scripts)
    hinted = size < 18 and rng.random() < 0.6
    style = replace(style, spacing=rng.uniform(0.9, 1.2), device="hinted" if hinted else "font")
    return Sheet(width, height, ground), style.scaled(1.15 if style.face.script.square else 1)


def leading(style: Style, rng: Random, most: float = 0.8) -> int:
    """From one baseline to the next. Often the rows nearly touch."""
    return style.height + 1 + round(most * style.size * rng.random() ** 1.7)
