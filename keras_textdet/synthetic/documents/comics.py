"""Comic pages: balloons and sound effects over line art and screen tone."""

from dataclasses import replace
from random import Random

import numpy as np

from keras_textdet.synthetic.colours import BLACK, WHITE, any_colour, mix, paper_colour
from keras_textdet.synthetic.decoys.marks import line_art, ring, screen_tone, star, stroke
from keras_textdet.synthetic.sheet import Sheet, stack
from keras_textdet.synthetic.text import CJK, LATIN, Fonts, Role, Style, set_line, set_upright


def comic(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    sheet, coloured, top = Sheet(width, height, paper_colour(rng)), rng.random() < 0.35, 4
    while top < height - 20:
        tall, left = min(rng.randint(160, 400), height - top - 4), 4
        while left < width - 20:
            wide = min(rng.randint(160, 500), width - left - 4)
            fill = mix(WHITE, any_colour(rng), rng.random()) if coloured else None
            sheet.box((left, top, left + wide, top + tall), fill, BLACK)
            for texture in (screen_tone, line_art)[rng.random() < 0.4 :]:
                sheet.paint(texture(wide, tall, rng), left, top, BLACK)
            left += wide + 8
        top += tall + 10
    scripts = rng.choice(([LATIN], [LATIN], CJK[2:3], CJK[2:3], CJK))
    role: Role = "handwritten" if scripts == [LATIN] and rng.random() < 0.7 else "text"
    style = fonts.style(rng, 12 * 2.2 ** rng.random(), BLACK, role, scripts)
    style = replace(style, case=rng.choice(("upper", "upper", "lower")))
    upright = style.face.script.square and rng.random() < 0.75
    for _ in range(2 + width * height // 36000):
        if rng.random() < 0.2:
            loud = fonts.style(rng, rng.uniform(22, 60), BLACK, scripts=[style.face.script])
            ink, outline = rng.sample((BLACK, WHITE), 2)
            loud = replace(loud, ink=ink, outline=outline, swell=1, case="upper")
            line = (set_upright if upright else set_line)(loud.phrase(rng, 2), loud)
            balloon = stack([line], 0, 0, 5)
        else:
            balloon = _balloon(style, upright, rng)
        for _ in range(4):
            x, y = rng.uniform(0, width - balloon.width), rng.uniform(0, height - balloon.height)
            if sheet.inset(balloon, x, y):
                break
    return sheet


def _balloon(style: Style, upright: bool, rng: Random) -> Sheet:
    size, set_text = style.size, set_upright if upright else set_line
    rooms = [size * rng.uniform(3, 8) for _ in range(rng.randint(1, 4))]
    lines = [set_text(style.prose(rng, room), style, room) for room in rooms]
    text = stack(lines, 1 + size * rng.uniform(0.05, 0.5), 0 if upright else 0.5, 2)
    sides = np.add(text.image.size, 0.5 * size) * rng.uniform(1.35, 1.5)
    sheet = Sheet(sides[0] + 4, sides[1] + 4, None)
    square = 1.2 * star(4, 1)[[1, 3, 5, 7, 1]]
    outline = (1 + rng.choice((ring(1), ring(1), star(14, 0.88), square))) * sides / 2 + 2
    for ink in (WHITE, BLACK):
        mask = np.zeros((sheet.height, sheet.width), np.uint8)
        stroke(mask, outline, rng.randint(1, 2), filled=ink == WHITE)
        sheet.paint(mask, 0, 0, ink)
    sheet.stamp(text, (sheet.width - text.width) / 2, (sheet.height - text.height) / 2)
    return sheet
