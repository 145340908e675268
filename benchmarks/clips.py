"""Clips of 720p at 30 frames a second in which every word's place is known."""

import random
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from keras_textdet.geometry.polygons import enclosing_quad, rectangle, transform
from keras_textdet.media.warping import warp

SIZE, RATE = (1280, 720), 30
DARKEST = 48  # so that redaction's fill is the only black
WORDS = """account balance invoice meeting tomorrow password server number street garden
window report yellow market travel doctor silver button letter orange kitchen 2048 97531 order
the and for with from about never always paid open closed London Monday price total""".split()

Shot = Iterator[tuple[np.ndarray, dict]]  # pixels, and each word's quad by its number


def save(path: Path, shot: Shot, noise: float = 0, size: tuple = SIZE) -> list[dict]:
    """Returns the words of each frame."""
    truth, grain = [], np.zeros((*size[::-1], 3), np.int16)
    cv2.setRNGSeed(0)
    with av.open(str(path), "w") as file:
        options = {"preset": "superfast", "crf": "23"}
        stream = file.add_stream("libx264", RATE, options, width=size[0], height=size[1])
        for pixels, words in shot:
            if noise:
                cv2.randn(grain, (0,) * 3, (noise,) * 3)
            pixels = cv2.add(pixels, grain, dtype=cv2.CV_8U).clip(DARKEST)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            truth.append(words)
        file.mux(stream.encode(None))
    return truth


def pan(photo, frames: int, moves: bool = True) -> Shot:
    """Across a photo, zooming in by a third, with a shaking hand."""
    pixels, shake = photo.pixels(), np.random.default_rng(0)
    quads = [enclosing_quad(region.polygon) for region in photo.regions if not region.ignored]
    sides = np.array(pixels.shape[1::-1])
    for share in np.linspace(0, 1, frames) if moves else np.full(frames, 0.5):
        zoom = (SIZE / sides).max() * (1.2 + 0.4 * share)
        corner = (sides * zoom - SIZE) * (0.05 + 0.9 * share, 0.3) + shake.normal(0, 2 * moves, 2)
        matrix = np.array([[zoom, 0, -corner[0]], [0, zoom, -corner[1]], [0, 0, 1]])
        yield warp(pixels, matrix, SIZE, None), dict(enumerate(transform(q, matrix) for q in quads))


def page(height: int) -> tuple[np.ndarray, list]:
    image, choose, quads = Image.new("RGB", (SIZE[0], height), "white"), random.Random(0), []
    draw = ImageDraw.Draw(image)
    for y in range(20, height - 40, 36):
        x, end = 240, choose.randint(500, 1100)
        font, ink = ImageFont.load_default(choose.choice([14, 16, 20])), choose.choice([50, 130])
        while x < end:
            draw.text((x, y), word := choose.choice(WORDS), (ink,) * 3, font)
            quads.append(rectangle(*draw.textbbox((x, y), word, font)))
            x += font.getlength(word + "  ")
    return np.asarray(image), quads


def scroll(frames: int) -> Shot:
    """In flicks of up to 40 pixels a frame, beside a menu that stays."""
    tops = np.cumsum((40 * np.sin(np.arange(frames) / 7)).clip(0)).astype(int)
    pixels, quads = page(tops[-1] + SIZE[1])
    menu = Image.new("RGB", (200, SIZE[1]), (225, 230, 240))
    draw, font, fixed = ImageDraw.Draw(menu), ImageFont.load_default(18), {}
    for row, word in enumerate(WORDS[:10]):
        draw.text((30, 40 + 50 * row), word, (50, 50, 90), font)
        fixed[-1 - row] = rectangle(*draw.textbbox((30, 40 + 50 * row), word, font))
    for top in tops:
        shown = np.hstack([menu, pixels[top : top + SIZE[1], 200:]])
        yield shown, fixed | {number: quad - (0, top) for number, quad in enumerate(quads)}


def screen(frames: int) -> Shot:
    """Five letters are typed in each second, and the pointer moves for a third of each."""
    pixels, quads = page(SIZE[1] - 100)
    ground = np.vstack([pixels, np.full((100, SIZE[0], 3), 235, np.uint8)])
    font = ImageFont.load_default(20)
    for index in range(frames):
        image, words = Image.fromarray(ground), dict(enumerate(quads))
        draw, x, letters = ImageDraw.Draw(image), 240, index // 6 % 70
        for number, word in enumerate(WORDS):
            draw.text((x, 650), word[: max(0, letters)], (50,) * 3, font)
            if letters >= len(word):
                words[-1 - number] = rectangle(*draw.textbbox((x, 650), word, font))
            x, letters = x + font.getlength(word + "  "), letters - len(word) - 1
        y = 50 + 8 * (index // RATE * 10 + min(index % RATE, 10)) % 500
        draw.polygon([(120, y), (120, y + 18), (132, y + 13)], (50,) * 3)
        yield np.asarray(image), words


def script(frames: int) -> list[tuple[int, int, str]]:
    """Cues by their first frame and the one after their last. Some differ in one word only."""
    choose, cues, start, words = random.Random(1), [], 5, []
    while (end := start + choose.randint(15, 35)) < frames:
        words = choose.sample(WORDS, 5) if len(cues) % 3 != 2 else words[:-1]
        words += [choose.choice([word for word in WORDS if word not in words])]
        cues.append((start, end, " ".join(words)))
        start = end + choose.choice([0, 0, 8])
    return cues


def subtitled(photos: list, frames: int) -> Shot:
    """Over pans of the photos, out of focus so that their own text cannot be read."""
    font, cues = ImageFont.load_default(36), script(frames)
    grounds = (pixels for photo in photos for pixels, _ in pan(photo, frames // len(photos)))
    for index, pixels in enumerate(grounds):
        image, words = Image.fromarray(cv2.blur(pixels, (21, 21))), {}
        draw = ImageDraw.Draw(image)
        for start, end, text in cues:
            x = (SIZE[0] - font.getlength(text)) / 2
            for number, word in enumerate(text.split() if start <= index < end else []):
                draw.text((x, 620), word, "white", font, stroke_width=2, stroke_fill="black")
                words[10 * start + number] = rectangle(*draw.textbbox((x, 620), word, font))
                x += font.getlength(word + " ")
        yield np.asarray(image), words
