"""The EXIF orientation of a JPEG, a PNG or a WebP, which TensorFlow's decoders ignore."""

import tensorflow as tf

ORIENTATION_TAG = 0x0112
LONG = 4  # the type of an entry with four bytes, where most have two
JPEG_APP1, JPEG_SCAN, JPEG_FILL = 0xFFE1, 0xFFDA, 0xFFFF


def orientation(content: tf.Tensor) -> tf.Tensor:
    """From 1 to 8, given a file's bytes as uint8. It is 1 where EXIF is missing or damaged."""
    tiff = tf.size(content, tf.int64)
    if spells(content, 0, b"\xff\xd8"):
        tiff = _in_jpeg(content)
    elif spells(content, 0, b"\x89PNG"):
        tiff = png_chunk(content, b"eXIf")
    elif spells(content, 8, b"WEBP"):
        tiff = _in_webp(content)
    if spells(content, tiff, b"Exif\0\0"):
        tiff += 6

    big = spells(content, tiff, b"MM")
    directory = tiff + number(content, tiff + 4, 4, big)
    entries = directory + 2 + 12 * tf.range(number(content, directory, 2, big))
    entries = entries[number(content, entries, 2, big) == ORIENTATION_TAG][:1]
    is_long = number(content, entries + 2, 2, big) == LONG
    short, long = number(content, entries + 8, 2, big), number(content, entries + 8, 4, big)
    value = tf.reduce_sum(tf.where(is_long, long, short))
    return tf.where((value >= 1) & (value <= 8), value, 1)


def spells(content: tf.Tensor, start: tf.Tensor | int, text: bytes) -> tf.Tensor:
    return tf.reduce_all(_bytes(content, start, len(text)) == list(text))


def number(
    content: tf.Tensor, start: tf.Tensor | int, size: int, big_endian: tf.Tensor | bool = True
) -> tf.Tensor:
    worth = tf.constant([256**place for place in range(size)], tf.int64)
    worth = tf.where(big_endian, tf.reverse(worth, [0]), worth)
    return tf.reduce_sum(_bytes(content, start, size) * worth, -1)


def _bytes(content: tf.Tensor, start: tf.Tensor | int, size: int) -> tf.Tensor:
    """Beyond the end of the file, they are zeros."""
    places = tf.cast(start, tf.int64)[..., None] + tf.range(size, dtype=tf.int64)
    within = tf.minimum(places, tf.size(content, tf.int64) - 1)
    return tf.cast(tf.gather(content, within), tf.int64) * tf.cast(places == within, tf.int64)


def _in_jpeg(content: tf.Tensor) -> tf.Tensor:
    place, end = tf.constant(2, tf.int64), tf.size(content, tf.int64)
    marker = number(content, place, 2)
    while place < end and not (marker == JPEG_APP1 and spells(content, place + 4, b"Exif\0\0")):
        place += tf.where(
            marker == JPEG_FILL, tf.ones_like(place), 2 + number(content, place + 2, 2)
        )
        place = tf.where(marker == JPEG_SCAN, end, place)
        marker = number(content, place, 2)
    return place + 4


def png_chunk(content: tf.Tensor, name: bytes) -> tf.Tensor:
    """Where a chunk's data starts: beyond the end of the file, if there is no such chunk."""
    place = tf.constant(8, tf.int64)
    while place < tf.size(content, tf.int64) and not spells(content, place + 4, name):
        place += 12 + number(content, place, 4)
    return place + 8


def _in_webp(content: tf.Tensor) -> tf.Tensor:
    place = tf.constant(12, tf.int64)
    while place < tf.size(content, tf.int64) and not spells(content, place, b"EXIF"):
        length = number(content, place + 4, 4, big_endian=False)
        place += 8 + length + length % 2
    return place + 8
