"""Charts: figures along axes, among bars, curves and markers that are not text."""

from random import Random

import numpy as np

from keras_textdet.geometry.polygons import rectangle
from keras_textdet.synthetic.colours import WHITE, mix, vivid_colour
from keras_textdet.synthetic.decoys.marks import draw_bullet, stroke
from keras_textdet.synthetic.documents.blank import blank
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import Fonts, expand


def chart(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    sheet, style = blank(fonts, width, height, rng, dark_share=0.15)
    style = style.scaled(min(1, height / 14 / style.size))
    size, grid = style.size, mix(sheet.ground or WHITE, style.ink, 0.2)
    left, top, right, bottom = 4 * size, 3.6 * size, width - size, height - 2 * size
    sheet.put(style.phrase(rng, 5), style.bold(1.2), width / 2, 1.4 * size, 0.5)
    first, step = rng.randint(-4, 0), rng.choice((1, 5, 20, 0.1, 0.25, 500))
    ruled = rng.random() < 0.6
    for index, y in enumerate(np.arange(bottom, top, -size * rng.uniform(1.4, 4)), first):
        sheet.put(f"{index * step:g}", style, left - 0.6 * size, y + 0.35 * size, 1)
        sheet.draw.line((left - 3, y, right if ruled else left, y), grid if ruled else style.ink)
    pitch, shape = size * rng.uniform(3.2, 6), rng.choice(("bars", "curves", "points"))
    xs = np.arange(left + pitch / 2, right - pitch / 2, pitch)
    template = rng.choice(("{int}", "{lone}", "{month}", "{signed}", "20{d2}", "Q{n}"))
    for x in xs:
        sheet.put(expand(template, rng), style, x, bottom + 1.3 * size, 0.5)
    for series in range(1 if shape == "bars" else rng.randint(1, 3)):
        colour, mask = vivid_colour(rng), np.zeros((height, width), np.uint8)
        ys = [rng.uniform(top + 1.5 * size, bottom - size) for _ in xs]
        for x, y in zip(xs, ys, strict=True):
            if shape == "bars":
                stroke(mask, rectangle(x - 0.3 * pitch, y, x + 0.3 * pitch, bottom), 1, True)
                sheet.put(expand("{int}", rng), style, x, y - 0.4 * size, 0.5)
            else:
                draw_bullet(sheet, x - size / 2, y + 0.35 * size, style, series)
        if shape == "curves" and len(xs):
            stroke(mask, np.column_stack([xs, ys]), rng.randint(1, 3))
        sheet.paint(mask, 0, 0, colour)
        x = left + 8 * size * series
        sheet.box((x, 2.3 * size, x + 0.7 * size, 3 * size), colour)
        sheet.put(style.phrase(rng, 1), style, x + 1.2 * size, 3 * size, 0, 6 * size)
    sheet.draw.line((left, top, left, bottom, right, bottom), style.ink)
    return sheet
