"""EAST's quadrangle head (Zhou et al. 2017).

A cell near the middle of a word gives the x and y from itself to each of the four `corners`,
clockwise from the top left, in units of `UNIT` pixels.
"""

from keras_textdet.heads.quad.decoding import decode
from keras_textdet.heads.quad.targets import CHANNELS, encode

__all__ = ["CHANNELS", "decode", "encode"]
