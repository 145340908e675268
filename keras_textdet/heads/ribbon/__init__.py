"""The ribbon head: words, lines and the direction of reading, for text of any length or curve.

It has the rotated-box head's maps twice, for words and, as `line_score` and so on, for lines. A
cell describes the stretch of text that it lies in, so its `distances` to the ends follow the curve
and stop at `REACH` thicknesses. `direction` is the cosine and sine of the way that stretch reads.
"""

from keras_textdet.heads.ribbon.decoding import decode
from keras_textdet.heads.ribbon.targets import CHANNELS, encode

__all__ = ["CHANNELS", "decode", "encode"]
