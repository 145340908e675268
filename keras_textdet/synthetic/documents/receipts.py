"""Till receipts, in thermal, dot-matrix or laser print."""

from dataclasses import replace
from random import Random

from keras_textdet.synthetic.colours import WHITE, mix
from keras_textdet.synthetic.decoys.marks import draw_code, draw_rule
from keras_textdet.synthetic.documents.blank import blank, leading
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import LATIN, SCRIPTS, Fonts, Role, expand, set_line
from keras_textdet.synthetic.text.glyphs import Device

_DEVICES: tuple[Device, ...] = "font", "font", "pixels", "pixels", "dots"
# A section's rows. Each cell is a share of the width, an alignment and a template; "~" is words.
_ITEMS = (
    ["0 0 ~|1 1 {price}"],
    ["0 0 {n}|.12 0 ~|.76 1 {price}|1 1 {price}"],
    ["0 0 {d6-13} ~", ".2 0 {n} X {price}|1 1 {price} {A}"],
    ["0 0 ~", ".05 0 {d4-7}|.45 1 {n}|.7 1 {price}|.92 1 {price}|1 1 {A}"],
    ["0 0 {n}x ~|1 1 {currency}{price}"],
    [".1 0 {n}|.4 1 {price}|.7 1 {d}.00|1 1 {signed}", "0 0 ~"],
)
_OTHERS = (
    [".5 .5 ~ ~", ".5 .5 No. {int}, ~", ".5 .5 {Field}: {code}"],
    ["0 0 {field}|.3 0 : {value}", "0 0 {field}|.3 0 : ~"],
    ["0 0 {field}: {value}|1 1 {date}", "0 0 {time}|1 1 {field} : {int}"],
    ["0 0 {total}|1 1 {price}", "0 0 {total}|1 1 {price}", "0 0 {total}|1 1 -0.0{n}"],
    [".65 1 {total} :|1 1 {amount}"],
    ["0 0 {total}|.6 0 {A2}|1 1 {price}"],
    [".5 .5 *** ~ ***", ".5 .5 ~ ~ ~", ".5 .5 www.{word}.com"],
)


def receipt(fonts: Fonts, width: int, height: int, rng: Random) -> Sheet:
    scripts = [LATIN] if rng.random() < 0.5 else SCRIPTS
    role: Role = "monospaced" if rng.random() < 0.7 else "text"
    sheet, style = blank(fonts, width, height, rng, role, scripts, dark_share=0)
    style = style.scaled(max(1, min(rng.uniform(14, 24), width / 16) / style.size))
    style = replace(
        style,
        ink=mix(style.ink, sheet.ground or WHITE, 0.4 * rng.random() ** 2),
        case=rng.choice(("upper", "upper", "capitalize")),
        stretch=rng.choice((1, 1, 0.65, 0.75, 0.85)),
        device=rng.choice(_DEVICES) if style.size > 15 else "font",
        swell=rng.uniform(0.4, 1),
    )
    size = style.size
    sheet = Sheet(min(width, size * style.stretch * rng.randint(24, 34)), height, sheet.ground)
    margin, pitch = size * rng.uniform(0.3, 1.5), leading(style, rng, 0.6)
    room, y = sheet.width - 2 * margin, size * rng.random()
    items, rule = rng.choice(_ITEMS), rng.choice(("-", "-", "=", ".", "_", ""))
    while y < height:
        rows, row_style, step = rng.choice(_OTHERS) * rng.randint(1, 2), style, pitch
        if (draw := rng.random()) < 0.35:
            rows = items * rng.randint(1, 5)
        elif draw < 0.5:  # a printer doubles the width of a total, its height, or both
            scale, stretch = rng.choice(((1, 2), (2, 0.5), (1.6, 1), (1.2, 1)))
            row_style = replace(style.bold(scale), stretch=style.stretch * stretch)
            rows, step = [rng.choice(("0 0 {TOTAL}|1 1 {price}", ".5 .5 ~"))], round(pitch * scale)
        elif draw < 0.56:
            left = sheet.width / 2 - rng.choice((1.5 * size, 0.35 * room))
            draw_code(sheet, (left, y, sheet.width - left, y + 3 * size), style.ink, rng)
            rows, y = [".5 .5 {d10-16}"], y + 3.2 * size
        for row in rows:
            limit, y = room, y + step
            for cell in row.split("|")[::-1]:  # figures first; words take the room that is left
                place, align, template = cell.split(" ", 2)
                x, parts = float(place) * room, expand(template, rng).split("~")
                text = parts[0] + "".join(style.phrase(rng) + part for part in parts[1:])
                text = text.upper() if style.case == "upper" else text
                free = limit - x if align == "0" else room
                line = set_line(text, row_style, free)
                x -= float(align) * line.width
                if sheet.write(line, margin + x, y - 0.25 * step):
                    limit = x - 1.25 * row_style.size
        if rng.random() < 0.55:
            draw_rule(sheet, margin, margin + room, y + 0.6 * size, style, rule)
            y += size
        y += pitch * rng.choice((0, 0, 1))
    for _ in range(rng.choice((0, 0, 2, 12))):  # dead dots in the print head
        x = rng.randrange(sheet.width)
        sheet.draw.line((x, 0, x, height), sheet.ground)
    return sheet
