"""EAST's rotated-box head (Zhou et al. 2017).

A cell near the middle of a word gives its distances to the top, right, bottom and left of the
word's box, as logarithms of pixels so that int8 keeps their relative precision, and the box's
clockwise angle in radians.
"""

from keras_textdet.heads.rbox.decoding import decode
from keras_textdet.heads.rbox.targets import CHANNELS, encode

__all__ = ["CHANNELS", "decode", "encode"]
