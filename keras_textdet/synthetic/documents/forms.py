"""Forms, filled in by hand or typewriter, with check boxes and seals."""

from dataclasses import replace
from random import Random

from keras_textdet.synthetic.colours import WHITE
from keras_textdet.synthetic.decoys.marks import draw_bullet, draw_rule
from keras_textdet.synthetic.documents.blank import blank
from keras_textdet.synthetic.objects.seals import seal
from keras_textdet.synthetic.objects.signs import headline
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import Fonts, Role, expand, set_line


def form(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    sheet, style = blank(fonts, width, height, rng, dark_share=0)
    style = replace(style, case=rng.choice(("upper", "capitalize", "lower")))
    size, script, boxed = style.size, style.face.script, rng.random() < 0.4
    ink = rng.choice((style.ink, style.ink, (20, 40, 140)))
    role: Role = "handwritten" if rng.random() < 0.45 else "monospaced"
    entry = fonts.style(rng, size * rng.uniform(1, 1.25), ink, role, [script])
    margin, pitch = size * rng.uniform(0.5, 2), max(entry.height + 4, size * rng.uniform(1.5, 2.6))
    title = replace(style.bold(rng.uniform(1.2, 2)), tracking=rng.choice((0, 0.3, 0.8, 1.1)))
    line = headline(title, width - 2 * margin, rng)
    sheet.write(line, (width - line.width) / 2, margin - line.top)
    if rng.random() < 0.35:
        stamp = seal(fonts, size, width // 2, sheet.ground or WHITE, rng)
        sheet.inset(stamp, rng.uniform(0, width - stamp.width), rng.uniform(0, height / 1.5))
    y, rule = 2 * margin + line.height, rng.choice(("", "", "."))
    while y < height - pitch:
        count = rng.randint(1, max(1, min(3, width // (13 * size))))
        room, baseline = (width - 2 * margin) / count, y + pitch / 2 + 0.35 * size
        for left in (margin + index * room for index in range(count)):
            x, right = left + 0.4 * size, left + room - (0.3 if boxed else 1) * size
            if boxed:
                sheet.box((left, y, left + room, y + pitch), None, style.ink)
            if rng.random() < 0.15:
                sheet.put(style.prose(rng, room), style, x, baseline, 0, right - x)
                continue
            label = style.phrase(rng, 2) + rng.choice((":", ":", ""))
            x = sheet.put(label, style, x, baseline, 0, room / 2) + 1.3 * entry.size
            if rng.random() < 0.25:
                while x < right - 4 * size:
                    draw_bullet(sheet, x, baseline, style, rng.choice((3, 3, 3, 4, 5, 6)))
                    x += 1.4 * size
                    x = sheet.put(style.phrase(rng, 1), style, x, baseline, 0, right - x) + size
                continue
            if not boxed:
                draw_rule(sheet, x - size, right, baseline + rng.randint(1, 4), style, rule)
            text = expand(rng.choice(("{value}", "{value}", "", " ")), rng) or entry.phrase(rng)
            x += size * rng.random()
            sheet.write(set_line(text, entry, right - x), x, baseline + rng.uniform(-2, 1))
        y += pitch * rng.choice((1, 1, 1, 1, 1.6))
    return sheet
