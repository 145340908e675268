"""Hiding a picture's text."""

from keras_textdet.arrays import Pixels
from keras_textdet.contract import Runtime
from keras_textdet.inference.scales import search
from keras_textdet.media import drawing
from keras_textdet.media.pictures import Picture

REDACTION_THRESHOLD = 0.15


def redact(runtime: Runtime, picture: Picture, threshold: float, max_side: int | None) -> Pixels:
    found = search(runtime, picture, min(threshold, REDACTION_THRESHOLD), max_side)
    return drawing.cover(picture.pixels, found.quads)
