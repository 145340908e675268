"""Random colours for grounds, and inks that can be read on them."""

import colorsys
from random import Random

import numpy as np

from keras_textdet.arrays import Array

Colour = tuple[int, ...]
FAINTEST_CONTRAST = 40  # in levels of brightness


def brightness(colours: Colour | Array) -> Array:
    return np.asarray(colours) @ (0.299, 0.587, 0.114)


def any_colour(rng: Random) -> Colour:
    saturation = rng.random() * rng.choice((0.1, 0.3, 0.6, 1))
    value = rng.choice((rng.random(), rng.uniform(0.7, 1)))
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb(rng.random(), saturation, value))


def paper_colour(rng: Random) -> Colour:
    level = rng.choice((255, rng.randint(205, 255)))
    return level, level - rng.randrange(6), level - rng.randrange(16)


def ink_for(ground: Colour, rng: Random) -> Colour:
    """Mostly a strong contrast, and one time in five as little as can still be read."""
    least = FAINTEST_CONTRAST if rng.random() < 0.2 else 100
    while True:
        ink = any_colour(rng)
        if abs(brightness(ink) - brightness(ground)) >= least:
            return ink
