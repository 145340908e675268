"""Equations. A fraction's top and bottom are lines of their own; indices stay in their word."""

from random import Random

from keras_textdet.synthetic.decoys.marks import draw_rule
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import Style, expand, set_line

PARTS = "{sum} {relation}", "{operator} {sum}", "{relation} {sum}"


def write_formula(
    sheet: Sheet, style: Style, x: float, right: float, baseline: float, rng: Random
) -> None:
    size, fractions = style.size, rng.choice((0, 0, 1, 1, 2))
    for index in range(fractions + 1):
        line = set_line(expand(PARTS[index] if fractions else "{equation}", rng), style, right - x)
        sheet.write(line, x, baseline, fenced=True)
        x += line.width + 0.4 * size
        above, below = (set_line(expand("{sum}", rng), style, 7 * size) for _ in range(2))
        bar, width = baseline - 0.3 * size, max(above.width, below.width) + 0.3 * size
        if index == fractions or x + width > right:
            break
        gap = 2 + 0.12 * size
        for part, top in ((above, bar - gap - above.height), (below, bar + gap + 1)):
            sheet.write(part, x + (width - part.width) / 2, top - part.top, fenced=True)
        draw_rule(sheet, x, x + width, bar, style, "")
        x += width + 0.4 * size
    if rng.random() < 0.4:
        sheet.put(expand("({n}.{n})", rng), style, right, baseline, 1)
