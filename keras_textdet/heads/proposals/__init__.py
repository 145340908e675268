"""AFCTPN's head (Huang and Xu 2019).

A cell near the middle of a text gives its `vertical` distances to the top and the bottom, as
logarithms of pixels. That makes a proposal one cell wide, and proposals are chained into texts.

Steep text has no useful top and bottom. A model for it also gives `horizontal` distances, to the
left and the right, and the chance that the text is `upright`; x and y then trade places.
"""

from keras_textdet.heads.proposals.decoding import decode
from keras_textdet.heads.proposals.targets import CHANNELS, encode

__all__ = ["CHANNELS", "decode", "encode"]
