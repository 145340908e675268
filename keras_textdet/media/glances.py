"""A few letters of a text in a small grey array: enough to tell which way up they are."""

import cv2
import numpy as np

from keras_textdet.arrays import Array, Pixels

HEIGHT, WIDTH = 32, 96
LONGEST = 4.5  # in heights; so much of a crop is squeezed in, and the rest is left out


def glance(crop: Pixels, along: float = 0.5) -> Array:
    """A part of the crop, `along` its length from 0 to 1, with mean 0 and a deviation near 1."""
    height, length = crop.shape[0], min(crop.shape[1], round(LONGEST * crop.shape[0]))
    start = round(along * (crop.shape[1] - length))
    grey = cv2.cvtColor(crop[:, start : start + length], cv2.COLOR_RGB2GRAY)
    width = min(max(round(length * HEIGHT / height), 1), WIDTH)
    method = cv2.INTER_AREA if height > HEIGHT else cv2.INTER_LINEAR
    grey = cv2.resize(grey, (width, HEIGHT), interpolation=method).astype(np.float32)
    padded, left = np.zeros((HEIGHT, WIDTH, 1), np.float32), (WIDTH - width) // 2
    padded[:, left : left + width, 0] = (grey - grey.mean()) / (grey.std() + 2)
    return padded
