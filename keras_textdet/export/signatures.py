"""A Keras graph as TensorFlow functions, which is what every converter starts from."""

from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from keras_textdet.contract import Size


def maps_function(
    graph: keras.Model, size: Size | None, *, batch: int | None = 1, dtype: tf.DType = tf.uint8
) -> Any:
    """The contract: `pixels` in, named maps out."""
    width, height = size or (None, None)
    return tf.function(
        lambda pixels: graph(tf.cast(pixels, tf.float32), training=False),
        input_signature=[tf.TensorSpec((batch, height, width, 3), dtype, "pixels")],
        autograph=False,
    )


def save_signatures(folder: Path | str, **functions: Any) -> None:
    """A SavedModel of the functions and their weights, without Keras's tree of objects."""
    holder = tf.Module()
    holder.weights = [each.get_concrete_function().variables for each in functions.values()]
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    tf.saved_model.save(holder, str(folder), functions, options)
