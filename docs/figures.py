"""Draws the pictures in docs/images. Needs the fonts that docs/synthetic.md names."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from keras_textdet import Detector
from keras_textdet.media.degradations import blur, shade
from keras_textdet.media.drawing import OUTLINE_COLOUR
from keras_textdet.synthetic import KINDS, SceneGenerator

IMAGES = Path(__file__).parent / "images"


def panel(size: tuple[int, int], ground: str, ink: str, font: str, lines: list) -> Image.Image:
    """`lines` are (text, font size), centred and evenly spaced."""
    image = Image.new("RGBA", size, ground)
    draw = ImageDraw.Draw(image)
    draw.rectangle((6, 6, size[0] - 7, size[1] - 7), outline=ink, width=2)
    for row, (text, font_size) in enumerate(lines):
        centre = size[0] / 2, 12 + (size[1] - 24) * (row + 0.5) / len(lines)
        draw.text(centre, text, ink, ImageFont.truetype(font, font_size), anchor="mm")
    return image


def shop_front() -> Image.Image:
    image = Image.new("RGB", (1280, 720), "#d9cdbb")
    draw = ImageDraw.Draw(image)
    for row in range(20):
        for x in range(-40 * (row % 2), 1280, 80):
            red = 150 + (x * 7 + row * 13) % 29
            draw.rectangle((x + 2, 32 * row + 2, x + 78, 32 * row + 30), (red, 84, 66))
    draw.rectangle((0, 640, 1280, 720), "#77787c")
    draw.rectangle((130, 190, 1010, 640), "#1f4438")
    draw.rectangle((165, 270, 690, 580), "#a9c3cc")
    draw.rectangle((740, 270, 970, 630), "#93b0bb")
    for stripe, x in enumerate(range(110, 1030, 46)):
        draw.rounded_rectangle((x, 185, x + 46, 255), 12, ("#f4efe4", "#c2452f")[stripe % 2])
    serif, sans = "NotoSerif-Bold.ttf", "NotoSans-Bold.ttf"
    menu = [("Today", 34), ("Rye loaf $4.50", 22), ("Coffee $2.80", 22), ("Plum tart $3.20", 22)]
    for sign, degrees, corner in (
        (panel((900, 135), "#1f4438", "#f3dc9a", serif, [("Corner Bakery", 92)]), 0, (120, 50)),
        (
            panel(
                (400, 170),
                "#fbf7ec",
                "#8a2d1d",
                serif,
                [("Fresh bread", 54), ("baked every morning", 28)],
            ),
            4,
            (220, 320),
        ),
        (panel((170, 90), "#c2452f", "white", sans, [("OPEN", 46)]), -14, (762, 330)),
        (panel((215, 270), "#25262a", "#f2f2ee", sans, menu), -5, (1025, 400)),
    ):
        rotated = sign.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        image.paste(rotated, corner, rotated)
    return Image.fromarray(blur(shade(np.asarray(image), np.random.default_rng(0)), 0.6))


def contact_sheet() -> Image.Image:
    """One scene of each kind that has text, with its line labels."""
    kinds = [kind for kind in KINDS if kind != "textless"]
    generator, sheet = SceneGenerator((480, 480)), Image.new("RGB", (1800, 1200))
    for index, kind in enumerate(kinds):
        scene = generator(1, 0, kind)
        tile = Image.fromarray(scene.pixels)
        for line in scene.labels["line"]:
            ImageDraw.Draw(tile).polygon(line.polygon.ravel().tolist(), outline=OUTLINE_COLOUR)
        sheet.paste(tile.resize((296, 296)), (300 * (index % 6) + 2, 300 * (index // 6) + 2))
    return sheet


if __name__ == "__main__":
    sample = IMAGES / "sample.jpg"
    shop_front().save(sample, quality=85)
    Image.fromarray(Detector()(sample).draw(sample)).save(IMAGES / "result.jpg", quality=80)
    contact_sheet().save(IMAGES / "scenes.jpg", quality=75)
