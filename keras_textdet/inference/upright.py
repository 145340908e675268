"""Settles which way up words are: by their vote, and then by a close look at a few of them.

A detector goes by outlines, and "query" has that of an upside-down "hand". The look is a small
network's, which sees the letters level and at one size.
"""

import threading
from dataclasses import replace

import numpy as np

from keras_textdet.arrays import Array, Pixels
from keras_textdet.detections import Detections
from keras_textdet.geometry.directions import outvoted, quarters
from keras_textdet.geometry.polygons import side_lengths
from keras_textdet.geometry.ribbons import from_other_end
from keras_textdet.media.crops import MARGIN, crop
from keras_textdet.media.glances import HEIGHT, LONGEST, glance
from keras_textdet.media.pictures import Picture
from keras_textdet.runtimes.tflite import Interpreter
from keras_textdet.zoo.cards import WEIGHTS_FOLDER

NETWORK = WEIGHTS_FOLDER / "upright.tflite"
# The log odds that the vote is right, if it says rightwards, downwards, leftwards or upwards.
PRIORS = (2.0, 1.0, -0.5, 1.0)
SURE = 5.0
MOST_GLANCES = 8

_thread = threading.local()  # an interpreter serves one call at a time


def right_way_up(found: Detections) -> Detections:
    if found.angles is None or found.line_ids is None:
        return found
    return _turned_round(found, outvoted(found.quads, found.angles, found.line_ids))


def checked(found: Detections, picture: Picture) -> Detections:
    """The lines that read one way are turned round together, if their letters are upside down."""
    if found.angles is None or found.line_ids is None:
        return found
    ways = quarters(found.quads, found.angles, found.line_ids)
    is_wrong = np.zeros(len(found), bool)
    for way, prior in enumerate(PRIORS):
        if (is_member := ways == way).any():
            is_wrong[is_member] = _odds(found[is_member], picture, prior) < 0
    return _turned_round(found, is_wrong)


def upright_odds(pixels: Pixels) -> float:
    """The log odds that a crop's text is upright, and not upside down, from both ways up."""
    if not hasattr(_thread, "network"):
        interpreter = Interpreter(model_content=NETWORK.read_bytes(), num_threads=1)
        _thread.network = interpreter.get_signature_runner()
    seen = glance(pixels)
    (odds,) = _thread.network(glance=np.stack([seen, seen[::-1, ::-1]])).values()
    return float(odds[0, 0] - odds[1, 0]) / 2


def _odds(words: Detections, picture: Picture, prior: float) -> float:
    """From the most legible word on, until it is sure. One word is usually enough."""
    pixels = picture.decoded
    zoom = np.divide(pixels.shape[1::-1], picture.size)
    thickness, length = np.sort(side_lengths(words.quads).clip(1)).T
    legibility = np.minimum(thickness, HEIGHT) * np.minimum(length / thickness, LONGEST)
    odds, total = prior, 0.0
    for count, ribbon in enumerate(words[np.argsort(-legibility)[:MOST_GLANCES]].ribbons, 1):
        total += upright_odds(crop(pixels, ribbon * zoom, MARGIN))
        odds = prior + total / count**0.5  # words in one font err alike
        if abs(odds) > SURE:
            break
    return odds


def _turned_round(found: Detections, is_wrong: Array) -> Detections:
    if found.angles is None or found.curves is None or not is_wrong.any():
        return found
    curves = found.curves.copy()
    for index in np.flatnonzero(is_wrong):
        if curves[index] is not None:
            curves[index] = from_other_end(curves[index])
    return replace(found, angles=(found.angles + 180 * is_wrong) % 360, curves=curves)
