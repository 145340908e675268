"""What lies behind the text: a photo, or a drawn wall."""

import os
from pathlib import Path
from random import Random

import cv2
import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.contract import Unit
from keras_textdet.datasets.labels import Dataset, Photo, Region
from keras_textdet.detector import Detector
from keras_textdet.errors import PictureError
from keras_textdet.geometry.polygons import grow, side_lengths
from keras_textdet.media.files import is_picture, visible_files
from keras_textdet.media.pictures import read_picture
from keras_textdet.media.recognition import Recogniser
from keras_textdet.media.warping import warp
from keras_textdet.synthetic.colours import Colour, any_colour
from keras_textdet.synthetic.scene import Scene

SEARCHED_SIDE = 1000  # scenes enlarge small photos, and with them their smallest text
MOST_BOXES = 5
THINNEST_LEGIBLE = 12  # pixels
DOUBT_MARGIN = 0.4  # of a detected box's thickness, for the letters that it may have missed


def unlabelled_photos(
    folder: str | os.PathLike[str], detector: Detector, recogniser: Recogniser | None = None
) -> Dataset:
    """The photos under a folder as backgrounds. What `detector` finds in them is don't-care.

    A photo with much text is left out, as some of it will have been missed. If `recogniser` reads
    no word in a photo, the boxes that it could have read are false alarms, and get no label.
    """
    photos = []
    for path in filter(is_picture, visible_files(Path(folder))):
        pixels = read_picture(path)
        zoom = max(1, SEARCHED_SIDE / max(pixels.shape))
        pixels = cv2.resize(pixels, None, None, zoom, zoom)
        found = detector(pixels)
        if len(found) > MOST_BOXES:
            continue
        quads = found.quads / zoom
        if recogniser and all(len(text) < 2 for text in recogniser(found.crops(pixels))):
            quads = quads[side_lengths(quads).min(1) < THINNEST_LEGIBLE]
        quads = grow(quads, DOUBT_MARGIN * side_lengths(quads).min(1))
        photos.append(Photo(path, tuple(Region(quad, ignored=True) for quad in quads), True))
    if not photos:
        raise PictureError(f"{folder}: no pictures with little or no text in this folder")
    return Dataset(Path(folder).name, tuple(photos))


def part_of_photo(
    pixels: Pixels, regions: list[Region], unit: Unit, size: tuple[int, int], rng: Random
) -> Scene:
    photo_size = np.array(pixels.shape[1::-1])
    zoom = max(1, *size / photo_size) * rng.uniform(1, 1.3)
    x, y = (size - zoom * photo_size) * (rng.random(), rng.random())
    matrix = np.array([[zoom, 0, x], [0, zoom, y], [0, 0, 1]])
    return Scene(warp(pixels, matrix, size), [region.moved(matrix) for region in regions], unit)


def plain(size: tuple[int, int], colour: Colour) -> Pixels:
    return cv2.repeat(np.full((1, size[0], 3), colour, np.uint8), size[1], 1)


def backdrop(size: tuple[int, int], rng: Random) -> Pixels:
    """Walls and floors: blocks of colour under uneven light and a little grain."""
    pixels, noise = plain(size, any_colour(rng)), np.random.default_rng(rng.getrandbits(32))
    for _ in range(rng.randint(2, 12)):
        centre = rng.uniform(0, size[0]), rng.uniform(0, size[1])
        sides = size[0] * rng.random() ** 2, size[1] * rng.random()
        corners = cv2.boxPoints((centre, sides, rng.choice((0, 90)) + rng.gauss(0, 8)))
        cv2.fillConvexPoly(pixels, corners.astype(np.int32), any_colour(rng), cv2.LINE_AA)
    grain = noise.normal(215, rng.uniform(0, 10), (rng.randint(20, 200),) * 2)
    light = (grain + cv2.resize(noise.normal(0, 22, (4, 4)), grain.shape)).clip(0, 255)
    shade = cv2.cvtColor(cv2.resize(light.astype(np.uint8), size), cv2.COLOR_GRAY2RGB)
    return cv2.multiply(pixels, shade, scale=1 / 215)
