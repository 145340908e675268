"""What cameras, scanners and light do to a picture. None of it moves the text."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from keras_textdet.arrays import Pixels

Augment = Callable[[Pixels, np.random.Generator], Pixels]
NOISE_TILE = 131


def recolour(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Random saturation, tint, contrast and brightness; at times other hues, or a negative."""
    saturation = 0.0 if rng.random() < 0.05 else rng.uniform(0.5, 1.5)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    if rng.random() < 0.2:
        mix = rng.permutation(mix)
    contrast = np.exp(rng.uniform(-0.45, 0.3)) * (-1 if rng.random() < 0.05 else 1)
    mix *= contrast * rng.uniform(0.92, 1.08, (3, 1))
    offset = 118 * (1 - contrast) + rng.uniform(-30, 30)
    return cv2.transform(pixels, np.column_stack([mix, np.full(3, offset)]))


def relight(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Random brightness, contrast and saturation alone, as in the AFCTPN paper."""
    brightness, contrast, saturation = rng.uniform(0.6, 1.4, 3)
    mix = brightness * contrast * (saturation * np.eye(3) + (1 - saturation) / 3)
    offset = np.full(3, brightness * (1 - contrast) * pixels.mean())
    return cv2.transform(pixels, np.column_stack([mix, offset]))


def blur(pixels: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), sigma)


def smear(pixels: Pixels, length: float, rng: np.random.Generator) -> Pixels:
    """Motion blur, in a random direction."""
    reach, angle = int(length) // 2 + 1, rng.uniform(0, np.pi)
    path = np.linspace(-0.5, 0.5, 32)[:, None] * length * np.array([np.cos(angle), np.sin(angle)])
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    np.add.at(kernel, tuple(np.rint(path + reach).astype(int).T), 1 / len(path))
    return cv2.filter2D(pixels, -1, kernel)


def glare(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Patches washed out by a reflection, or sunk in shadow."""
    cells = int(rng.integers(2, 6))
    strength = (0.75 * rng.random((cells, cells)) ** 1.5).astype(np.float32)
    veil = cv2.resize(strength, pixels.shape[1::-1])
    tone = np.full_like(pixels, rng.choice([0, 128, 255]))
    return cv2.blendLinear(pixels, tone, 1 - veil, veil)


def add_noise(pixels: Pixels, strength: int, rng: np.random.Generator) -> Pixels:
    """One small tile of noise, repeated: random numbers for every pixel would cost far more."""
    height, width = pixels.shape[:2]
    tile = rng.integers(-strength, strength + 1, (NOISE_TILE,) * 2 + pixels.shape[2:], np.int16)
    noise = cv2.repeat(tile, height // NOISE_TILE + 1, width // NOISE_TILE + 1)
    return cv2.add(pixels, noise[:height, :width], dtype=cv2.CV_8U)


def compress(pixels: Pixels, quality: int) -> Pixels:
    encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def degrade(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """The mild mixture that every training crop goes through."""
    pixels = recolour(pixels, rng)
    if rng.random() < 0.12:
        pixels = glare(pixels, rng)
    if (softness := rng.random()) < 0.1:
        pixels = blur(pixels, rng.uniform(0.4, 1.2))
    elif softness < 0.15:
        pixels = smear(pixels, rng.uniform(2, 6), rng)
    if rng.random() < 0.12:
        pixels = add_noise(pixels, int(rng.integers(3, 16)), rng)
    if rng.random() < 0.1:
        pixels = compress(pixels, int(rng.integers(25, 80)))
    return pixels


def shade(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Uneven light."""
    light = rng.integers(165, 256, (3, 3, 1), np.uint8).repeat(3, 2)
    return cv2.multiply(pixels, cv2.resize(light, pixels.shape[1::-1]), scale=1 / 240)


def photograph(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Makes a drawn scene look taken by a camera. Some stay clean, as screenshots are."""
    if rng.random() < 0.25:
        return pixels
    pixels = blur(shade(pixels, rng), rng.uniform(0.3, 1.0))
    if rng.random() < 0.5:
        pixels = add_noise(pixels, int(rng.integers(2, 12)), rng)
    return compress(pixels, int(rng.integers(30, 95))) if rng.random() < 0.6 else pixels


def crease(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Folds in paper and the shadow of a hand: straight edges, darker on one side."""
    x, y = np.meshgrid(*[np.linspace(0, 1, 160, dtype=np.float32)] * 2)
    light = np.full_like(x, 255)
    for angle, across, down, depth, reach in rng.random((rng.integers(1, 6), 5)).tolist():
        distance = (x - across) * math.cos(7 * angle) + (y - down) * math.sin(7 * angle)
        light *= 1 - 0.35 * depth * (80 * distance).clip(0, 1) * np.exp(
            -abs(distance) / (0.02 + reach**3)
        )
    levels = cv2.resize(light.clip(110).astype(np.uint8), pixels.shape[1::-1])
    return cv2.multiply(pixels, cv2.cvtColor(levels, cv2.COLOR_GRAY2RGB), scale=1 / 255)


def scan(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Ink that fades in patches, print that shows through from the back, and dust."""
    cells = rng.integers(3, 90, 2)
    fading = (rng.random(cells) ** 2 * rng.uniform(0, 130)).astype(np.uint8)
    kept = cv2.cvtColor(cv2.resize(~fading, pixels.shape[1::-1]), cv2.COLOR_GRAY2RGB)
    faded = cv2.bitwise_not(cv2.multiply(~pixels, kept, scale=1 / 255))
    behind = rng.uniform(0, 0.07) * (rng.random() < 0.4)
    pixels = cv2.addWeighted(faded, 1 - behind, cv2.blur(cv2.flip(pixels, 1), (3, 3)), behind, 0)
    for x, y, radius, tone in rng.random((int(50 * rng.random() ** 2), 4)).tolist():
        centre = int(x * pixels.shape[1]), int(y * pixels.shape[0])
        cv2.circle(pixels, centre, round(2 * radius**2), (160 * tone,) * 3, cv2.FILLED)
    return compress(blur(pixels, rng.uniform(0.3, 0.8)), int(rng.integers(35, 95)))


def fax(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Black and white alone, with ragged strokes, specks and streaks."""
    grey = blur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), rng.uniform(0.3, 0.7))
    level = np.maximum(cv2.blur(grey, (15, 15)), 115) - int(rng.integers(16, 32))
    grey = (add_noise(grey, int(rng.integers(4, 15)), rng) > level) * np.uint8(255)
    for x, y in (rng.random((int(400 * rng.random() ** 2), 2)) * grey.shape[::-1]).astype(int):
        grey[y : y + 1 + x % 2, x : x + 1 + y % 3] = 0
    grey[:, rng.integers(grey.shape[1], size=rng.integers(3))] = rng.choice([0, 255])
    return cv2.cvtColor(blur(grey, rng.uniform(0.2, 0.7)), cv2.COLOR_GRAY2RGB)


def photograph_paper(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    return photograph(crease(pixels, rng) if rng.random() < 0.6 else pixels, rng)


def screenshot(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """As it was drawn; at times shrunk and enlarged again, or saved as a JPEG."""
    if rng.random() < 0.2:
        scale = rng.uniform(0.55, 0.85)
        size = round(scale * pixels.shape[1]), round(scale * pixels.shape[0])
        shrunk = cv2.resize(pixels, size, None, 0, 0, cv2.INTER_AREA)
        pixels = cv2.resize(shrunk, pixels.shape[1::-1])
    return compress(pixels, int(rng.integers(35, 95))) if rng.random() < 0.4 else pixels
