"""Any depth, channels and transparency, to 8-bit RGB."""

import cv2
import numpy as np
from PIL import Image

from keras_textdet.arrays import Array, Pixels
from keras_textdet.errors import PictureError

SENSOR_DEPTHS = (8, 10, 12, 14, 16)
GROUNDS = (255, 0, 128)  # white, black and grey, in order of preference
AMPLE_CONTRAST = 100


def array_to_rgb(array: Array) -> Pixels:
    """Grey or RGB, with or without alpha, channels last."""
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] > 4 or not array.size:
        raise PictureError(
            "expected an array of (height, width) or (height, width, 1 to 4 channels); "
            f"received {array.shape}"
        )
    if array.dtype.kind not in "bu" or array.dtype.itemsize > 2:
        raise PictureError(
            f"expected an array of uint8 (0 to 255) or uint16; received {array.dtype}, whose "
            "range is not known: scale it, and convert it with astype('uint8')"
        )
    has_alpha = array.shape[2] in (2, 4)
    colour = np.ascontiguousarray(_to_8_bits(array[..., :-1] if has_alpha else array))
    if colour.shape[2] == 1:
        colour = cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)
    return (
        _flatten(colour, np.ascontiguousarray(_to_8_bits(array[..., -1]))) if has_alpha else colour
    )


def image_to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith("I;16"):
        return array_to_rgb(np.asarray(image))
    if image.mode in ("I", "F"):  # these have no set range
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0)
        return array_to_rgb(cv2.normalize(values, values, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    return array_to_rgb(np.asarray(image if image.mode == mode else image.convert(mode)))


def _to_8_bits(array: Array) -> Array:
    """Cameras often fill only the low 10, 12 or 14 of 16 bits."""
    if array.dtype == np.uint8:
        return array
    if array.dtype == bool:
        return array.astype(np.uint8) * np.uint8(255)
    used = int(array.max()).bit_length()
    depth = next(depth for depth in SENSOR_DEPTHS if depth >= used)
    return (array >> (depth - 8)).astype(np.uint8)


def _flatten(colour: Pixels, alpha: Array) -> Pixels:
    """Lays a picture on the ground that shows its outlines best, since those may be letters."""
    if alpha.min() == 255:
        return colour
    beside_clear = cv2.erode(alpha, np.ones((3, 3), np.uint8)) < alpha
    rim = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY)[beside_clear].astype(np.float32)
    opacity = alpha[beside_clear]
    ground = max(GROUNDS, key=lambda level: np.minimum(abs(rim - level), AMPLE_CONTRAST) @ opacity)
    canvas = Image.new("RGB", alpha.shape[::-1], (ground,) * 3)
    canvas.paste(Image.fromarray(colour), mask=Image.fromarray(alpha))
    return np.asarray(canvas)
