"""Pages of running text, level or in upright columns."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from keras_textdet.synthetic.colours import ink_for
from keras_textdet.synthetic.decoys.marks import draw_bullet, draw_rule
from keras_textdet.synthetic.documents.blank import blank, leading
from keras_textdet.synthetic.documents.charts import chart
from keras_textdet.synthetic.documents.formulas import write_formula
from keras_textdet.synthetic.documents.tables import table
from keras_textdet.synthetic.objects.signs import headline
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import Fonts, Style, expand, set_line, set_upright
from keras_textdet.synthetic.text.scripts import CJK, SCRIPTS, Script

USUAL_BLOCKS = "paragraph " * 7 + "heading heading items items contents footnote figure formula"


class _Column:
    """Each method writes one block, and moves `y` to its foot."""

    def __init__(
        self, fonts: Fonts, sheet: Sheet, body: Style, x: float, room: float, rng: Random
    ) -> None:
        self.fonts, self.sheet, self.body, self.rng = fonts, sheet, body, rng
        self.x, self.y, self.room = x, body.size * rng.uniform(0.1, 2), room
        self.pitch, self.justify = leading(body, rng), rng.random() < 0.5

    def _next_baseline(self, style: Style, pitch: float) -> float:
        self.y += pitch
        return self.y - pitch + 0.8 * style.height

    def paragraph(self, style: Style | None = None) -> None:
        rng, pitch = self.rng, leading(style, self.rng, 0.4) if style else self.pitch
        style, rows = style or self.body, rng.randint(1, 8)
        for row in range(rows):
            if self.y > self.sheet.height:
                return
            indent, last = 2 * style.size * (row == 0 and self.justify), row == rows - 1
            room = (self.room - indent) * (rng.uniform(0.1, 1) if last else 1)
            line = set_line(style.prose(rng, room), style, room, self.justify and not last)
            x = self.room - indent - line.width if style.face.script.right_to_left else indent
            baseline = self._next_baseline(style, pitch)
            if self.sheet.write(line, self.x + x, baseline) and rng.random() < 0.04:
                draw_rule(self.sheet, self.x + x, self.x + x + line.width, baseline + 2, style, "")

    def footnote(self) -> None:
        draw_rule(self.sheet, self.x, self.x + self.room * self.rng.random(), self.y, self.body, "")
        self.y += 4
        self.paragraph(self.body.scaled(self.rng.uniform(9, 12) / self.body.size))

    def heading(self) -> None:
        rng, style = self.rng, self.body.bold(1.1 * 3 ** self.rng.random() ** 2)
        if rng.random() < 0.4:
            ink = ink_for(self.sheet.ground or (), rng)
            style = self.fonts.style(rng, style.size, ink, scripts=[style.face.script])
        tracking = rng.uniform(0.15, 1.2 + 0.3 * style.face.script.square) * (rng.random() < 0.4)
        style = replace(style, case=rng.choice(("upper", "capitalize")), tracking=tracking)
        line = headline(style, self.room, rng, 5)
        x = self.x + rng.choice((0, 0.5)) * (self.room - line.width)
        self.sheet.write(line, x, self.y - line.top)
        self.y += line.height + 2

    def items(self) -> None:
        rng, style, shape = self.rng, self.body, self.rng.randrange(-3, 6)
        for number in range(1, rng.randint(3, 7)):
            baseline, text = self._next_baseline(style, self.pitch), style.phrase(rng, 8)
            if shape >= 0:
                draw_bullet(self.sheet, self.x, baseline, style, shape)
            text = ("{}. ", "({}) ", "[{}] ", "")[min(shape, 0) + 3].format(number) + text
            indent = 1.5 * style.size * (shape >= 0)
            self.sheet.put(text, style, self.x + indent, baseline, 0, self.room - indent)

    def contents(self) -> None:
        rng, style, right = self.rng, self.body, self.x + self.room
        for _ in range(rng.randint(2, 6)):
            baseline, room = self._next_baseline(style, self.pitch), self.room - 7 * style.size
            end = self.sheet.put(style.phrase(rng, 5), style, self.x, baseline, 0, room)
            draw_rule(self.sheet, end + style.size, right - 3 * style.size, baseline, style, ".")
            self.sheet.put(expand("{int}", rng), style, right, baseline, 1)

    def figure(self) -> None:
        make, height = self.rng.choice((chart, table)), self.rng.randint(120, 240)
        if self.y + height < self.sheet.height:
            self.sheet.inset(make(self.fonts, int(self.room), height, self.rng), self.x, self.y)
            self.y += height

    def formula(self) -> None:
        rng, size = self.rng, max(self.body.size, 14)
        x, baseline = self.x + self.room * rng.uniform(0, 0.3), self.y + 1.6 * size
        self.y += 2.8 * size
        style = replace(self.body, face=self.body.latin_face, size=size)
        write_formula(self.sheet, style, x, self.x + self.room, baseline, rng)


def page(
    fonts: Fonts,
    width: int,
    height: int,
    rng: Random,
    blocks: str = USUAL_BLOCKS,
    scripts: Sequence[Script] = SCRIPTS,
    scale: float = 1,
    columns: Sequence[int] = (1, 1, 2, 3),
) -> Sheet:
    """Columns of `blocks`, drawn at random, with the body text at `scale` times its usual size."""
    sheet, body = blank(fonts, width, height, rng, scripts=scripts)
    body = body.scaled(min(scale, width / 10 / body.size))
    margin, gutter = body.size * rng.uniform(0.2, 2), body.size * rng.uniform(1.4, 3)
    count = min(rng.choice(columns) + width // (90 * body.size), 1 + width // (22 * body.size))
    room = (width - 2 * margin + gutter) / count - gutter
    for index in range(count):
        column = _Column(fonts, sheet, body, margin + index * (room + gutter), room, rng)
        while column.y < height - body.size:
            getattr(column, rng.choice(blocks.split()))()
            column.y += body.size * rng.choice((0, 0.4, 1))
    return sheet


def upright_page(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    """Tiers of columns that read downward, from right to left, some with small readings beside."""
    sheet, body = blank(fonts, width, height, rng, scripts=CJK)
    if not body.face.script.square:
        return page(fonts, width, height, rng)
    body = replace(body, tracking=rng.choice((0, 0, 0.08, 0.25)))
    gap, ruled = 2 + body.size * rng.random() ** 1.5, rng.random() < 0.2
    tier = height // max(1, min(rng.choice((1, 1, 2, 3)), height // (8 * body.size)))
    for top in range(body.size // 2, height - tier // 2, tier):
        x = width - body.size * rng.random()
        while x > 0:
            style = body.bold(rng.uniform(1.3, 2.5)) if rng.random() < 0.06 else body
            room = (tier - 1.6 * body.size) * rng.choice((1, 1, rng.random()))
            line = set_upright(style.prose(rng, room), style, room)
            x -= style.size + gap
            if not sheet.write(line, x + (style.size - line.width) / 2, top - line.top, True):
                continue
            if ruled:
                sheet.draw.line((x - gap / 2, top, x - gap / 2, top + tier), body.ink)
            elif gap > 0.7 * body.size > 13 and room > 3 * body.size:
                reading = set_upright(body.phrase(rng, 2), body.scaled(0.5))
                sheet.write(reading, x + style.size + 2, top + 0.7 * room * rng.random(), True)
    return sheet
