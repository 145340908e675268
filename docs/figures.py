"""Draws the pictures in docs/images. Needs the fonts that docs/synthetic.md names."""

from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from keras_textdet import Detector
from keras_textdet.media.degradations import blur, shade
from keras_textdet.media.drawing import OUTLINE_COLOUR
from keras_textdet.synthetic import KINDS, SceneGenerator

IMAGES = Path(__file__).parent / "images"
SERIF, SANS, CHINESE = "NotoSerif-Bold.ttf", "NotoSans-Bold.ttf", "NotoSansCJK-Regular.ttc"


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
    menu = [("Today", 34), ("Rye loaf $4.50", 22), ("Coffee $2.80", 22), ("Plum tart $3.20", 22)]
    for sign, degrees, corner in (
        (panel((900, 135), "#1f4438", "#f3dc9a", SERIF, [("Corner Bakery", 92)]), 0, (120, 50)),
        (
            panel(
                (400, 170),
                "#fbf7ec",
                "#8a2d1d",
                SERIF,
                [("Fresh bread", 54), ("baked every morning", 28)],
            ),
            4,
            (220, 320),
        ),
        (panel((170, 90), "#c2452f", "white", SANS, [("OPEN", 46)]), -14, (762, 330)),
        (panel((215, 270), "#25262a", "#f2f2ee", SANS, menu), -5, (1025, 400)),
    ):
        rotated = sign.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        image.paste(rotated, corner, rotated)
    return Image.fromarray(blur(shade(np.asarray(image), np.random.default_rng(0)), 0.6))


def receipt() -> Image.Image:
    image = Image.new("RGB", (420, 600), "#f6f4ee")
    draw, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSansMono.ttf", 26)
    rows = (
        "CORNER BAKERY\n2027-01-07  08:42\n\n2 Rye loaf     9.00\n1 Coffee       2.80\n"
        "3 Plum tart    9.60\n  Voucher     -4.00\n\nTOTAL         17.40"
    )
    draw.text((210, 50), rows, "#2b2b30", font, "ma", spacing=22, align="center")
    draw.text((210, 530), "谢谢惠顾", "#2b2b30", ImageFont.truetype(CHINESE, 34), "mm")
    return image.rotate(3, Image.Resampling.BICUBIC, fillcolor="#6b4f3a")


def badge() -> Image.Image:
    image, font = Image.new("RGB", (540, 600), "#d9cdbb"), ImageFont.truetype(SANS, 58)
    draw = ImageDraw.Draw(image)
    draw.ellipse((15, 45, 525, 555), "#fbf7ec", "#8a2d1d", 6)
    draw.text((270, 300), "1927", "#8a2d1d", font, "mm")
    for word, side in (("SOURDOUGH", -1), ("HANDMADE", 1)):
        for place, letter in enumerate(word):
            layer = Image.new("L", image.size)
            ImageDraw.Draw(layer).text((270, 300 + 190 * side), letter, 255, font, "mm")
            degrees = 15 * side * (place - (len(word) - 1) / 2)
            image.paste("#8a2d1d", mask=layer.rotate(degrees, Image.Resampling.BICUBIC))
    return image


def showcase(detector: Detector) -> list[Image.Image]:
    """The frames of a tracked pan across the shop front, beside two stills."""
    pictures = (each.resize((each.width * 2 // 3, 400)) for each in (receipt(), badge()))
    stills = [detector(picture).draw(picture) for picture in pictures]
    front = np.asarray(shop_front().resize((800, 450)))[..., ::-1]
    with TemporaryDirectory() as folder:
        path = Path(folder, "pan.avi")
        video = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"FFV1"), 12, (600, 400))
        for left in range(0, 197, 14):
            video.write(front[left // 7 :, left:][:400, :600])
        video.release()
        drawn = [words.draw(frame.pixels) for frame, words in detector.stream(path)]
    frames = [Image.fromarray(np.hstack([each, *stills])) for each in drawn]
    return frames + frames[-2:0:-1]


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
    shop_front().save(IMAGES / "sample.jpg", quality=85)
    first, *rest = showcase(Detector())
    first.save(IMAGES / "result.webp", append_images=rest, duration=120, quality=55)
    contact_sheet().save(IMAGES / "scenes.jpg", quality=75)
