"""Encoded pictures to RGB pixels, as a viewer shows them."""

import tensorflow as tf

from keras_textdet.export.serving.exif import number, orientation, png_chunk, spells
from keras_textdet.media.colour import AMPLE_CONTRAST, GROUNDS, SENSOR_DEPTHS
from keras_textdet.media.decoding import MOST_MEGAPIXELS

PNG_WIDTH, PNG_HEIGHT, PNG_DEPTH = 16, 20, 24  # places in the file
LUMA = (0.299, 0.587, 0.114)


def decode_picture(encoded: tf.Tensor) -> tf.Tensor:
    """A JPEG, PNG, WebP, BMP or GIF."""
    tf.debugging.assert_positive(tf.strings.length(encoded), message="an image is empty")
    content = tf.io.decode_raw(encoded, tf.uint8)
    if spells(content, 0, b"\xff\xd8"):
        pixels = tf.io.decode_jpeg(encoded, 3, dct_method="INTEGER_ACCURATE")  # as Pillow does
    elif spells(content, 0, b"\x89PNG"):
        pixels = _to_rgb(_decode_png(encoded, content))
    else:
        pixels = _to_rgb(tf.io.decode_image(encoded, expand_animations=False))
    return tf.ensure_shape(_oriented(pixels, orientation(content)), [None, None, 3])


def resize(pixels: tf.Tensor, sides: tf.Tensor) -> tf.Tensor:
    """To a height and a width: halves, then interpolates."""
    while tf.reduce_any(tf.shape(pixels)[:2] != sides):
        current = tf.shape(pixels)[:2]
        step = tf.where(tf.reduce_all(current >= 2 * sides), current // 2, sides)
        pixels = tf.cast(tf.image.resize(pixels, step) + 0.5, tf.uint8)
    return pixels


def _decode_png(encoded: tf.Tensor, content: tf.Tensor) -> tf.Tensor:
    # A small PNG can hold a huge picture, and TensorFlow's own limit is gigabytes.
    area = tf.cast(number(content, [PNG_WIDTH, PNG_HEIGHT], 4), tf.float64)
    message = f"an image is over the limit of {MOST_MEGAPIXELS} megapixels"
    tf.debugging.Assert(tf.reduce_prod(area) <= MOST_MEGAPIXELS * 1e6, [message])
    depth = number(content, PNG_DEPTH, 1)
    if depth < 8 and png_chunk(content, b"tRNS") > tf.size(content, tf.int64):
        return tf.io.decode_png(encoded, 3)  # the alpha that TensorFlow would add is not opaque
    if depth < 16:
        return tf.io.decode_png(encoded, 4)
    deep = tf.cast(tf.io.decode_png(encoded, 4, tf.uint16), tf.int32)
    return tf.concat([_to_8_bits(deep[..., :3]), _to_8_bits(deep[..., 3:])], -1)


def _to_8_bits(values: tf.Tensor) -> tf.Tensor:
    limits = 2 ** tf.constant(SENSOR_DEPTHS)
    return tf.cast(values * 256 // limits[limits > tf.reduce_max(values)][0], tf.uint8)


def _to_rgb(pixels: tf.Tensor) -> tf.Tensor:
    if tf.shape(pixels)[2] == 1:
        return tf.tile(pixels, [1, 1, 3])
    if tf.shape(pixels)[2] == 3 or tf.reduce_min(pixels[..., 3:]) == 255:
        return pixels[..., :3]
    return _flatten(
        tf.cast(pixels[..., :3], tf.float32), tf.cast(pixels[..., 3:], tf.float32) / 255
    )


def _flatten(colour: tf.Tensor, alpha: tf.Tensor) -> tf.Tensor:
    """Lays a picture on the ground that shows its outlines best."""
    beside_clear = (-tf.nn.max_pool2d(-alpha[None], 3, 1, "SAME")[0] < alpha)[..., 0]
    rim = tf.reduce_sum(colour[beside_clear] * LUMA, -1, keepdims=True)
    grounds = tf.constant(GROUNDS, tf.float32)
    contrast = tf.minimum(tf.abs(rim - grounds), AMPLE_CONTRAST) * alpha[beside_clear]
    ground = grounds[tf.argmax(tf.reduce_sum(contrast, 0))]
    return tf.cast(colour * alpha + ground * (1 - alpha) + 0.5, tf.uint8)


def _oriented(pixels: tf.Tensor, exif_orientation: tf.Tensor) -> tf.Tensor:
    if exif_orientation > 4:
        pixels = tf.transpose(pixels, [1, 0, 2])
    flip = (exif_orientation - 1) % 4
    if flip == 1 or flip == 2:
        pixels = tf.reverse(pixels, [1])
    if flip >= 2:
        pixels = tf.reverse(pixels, [0])
    return pixels
