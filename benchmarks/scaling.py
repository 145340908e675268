"""Times decoding alone, and how a whole detection grows with the words, pixels and files."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from measuring import DETECT, whole_process

from keras_textdet import Detector
from keras_textdet.arrays import Pixels
from keras_textdet.inference.passes import decode
from keras_textdet.media.pictures import read_picture
from keras_textdet.runtimes import open_runtime
from keras_textdet.runtimes.tiling import run_tiled

WORDS = ("invoice", "total", "12.50", "paid", "March", "order", "No.", "thanks", "7041")
COLUMNS, CELL = 30, (110, 34)


def milliseconds(call: Callable) -> float:
    return 1000 * statistics.median(timeit.repeat(call, number=1, repeat=5))


def page(words: int, rows: int) -> Pixels:
    pixels = np.full((rows * CELL[1] + 16, COLUMNS * CELL[0], 3), 255, np.uint8)
    for index, word in enumerate(np.random.default_rng(0).choice(WORDS, words)):
        row, column = divmod(index, COLUMNS)
        cv2.putText(pixels, word, (column * CELL[0] + 8, (row + 1) * CELL[1]), 0, 0.8, (0, 0, 0))
    return pixels


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("photos", type=Path, help="a folder of 300 or more JPEGs of 720p")
photos = sorted(parser.parse_args().photos.glob("*.jpg"))
detector, runtime = Detector(threads=2), open_runtime("edge", 2)


def decoding(pixels: Pixels) -> float:
    maps = run_tiled(runtime, pixels)
    return milliseconds(partial(decode, maps, runtime.contract, detector.threshold))


frames = [decoding(read_picture(path)) for path in photos[:20]]
print(f"Decoding a 720p frame: {statistics.mean(frames):.2f} ms")
for words, rows in ((300, 10), (300, 100), (3000, 100)):
    pixels = page(words, rows)
    print(
        f"{words} words ({len(detector(pixels))} found) in {pixels.size / 3e6:.1f} megapixels: "
        f"{milliseconds(partial(detector, pixels)):.0f} ms; decoding {decoding(pixels):.1f} ms"
    )
for count in (30, 300):
    seconds, _ = whole_process([*DETECT, *photos[:count]], 1)
    print(f"{count} files: {seconds:.1f} s")
