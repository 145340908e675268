"""Random colours for grounds, and inks that can be read on them."""

import colorsys
from random import Random

Colour = tuple[int, ...]
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
FAINTEST_CONTRAST = 40  # in levels of brightness


def brightness(colour: Colour) -> float:
    return 0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]


def any_colour(rng: Random) -> Colour:
    saturation = rng.random() * rng.choice((0.1, 0.3, 0.6, 1))
    value = rng.choice((rng.random(), rng.uniform(0.7, 1)))
    return tuple(round(255 * c) for c in colorsys.hsv_to_rgb(rng.random(), saturation, value))


def paper_colour(rng: Random) -> Colour:
    level = rng.choice((255, rng.randint(205, 255)))
    return level, level - rng.randrange(6), level - rng.randrange(16)


def ink_for(ground: Colour, rng: Random, faint_share: float = 0) -> Colour:
    """A strong contrast or, for `faint_share` of inks, as little as can still be read."""
    least = FAINTEST_CONTRAST if rng.random() < faint_share else 100
    while True:
        ink = any_colour(rng)
        if abs(brightness(ink) - brightness(ground)) >= least:
            return ink


def vivid_colour(rng: Random) -> Colour:
    hue = rng.choice((0, 0.6, rng.random()))
    channels = colorsys.hsv_to_rgb(hue, rng.uniform(0.7, 1), rng.uniform(0.6, 0.95))
    return tuple(round(255 * channel) for channel in channels)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
