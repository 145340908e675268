"""A small detector in TensorFlow ops alone, for a server that cannot run Python.

Its rules are simpler than `Detector`'s, and benchmarks/exports.py compares their accuracy.
"""

from typing import Any

import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.errors import ExportError
from keras_textdet.export.serving.decoding import HEADS
from keras_textdet.export.serving.pictures import decode_picture
from keras_textdet.export.serving.scales import search


def serving_function(network: Any, contract: Contract) -> Any:
    """Encoded `images` to `quads` and `scores`, which are padded with zeros after `count`."""
    if contract.head not in HEADS:
        raise ExportError(f"the head {contract.head!r} has no decoder in export/serving")

    def detect(encoded: tf.Tensor) -> list[tf.Tensor]:
        quads, scores = search(network, contract, decode_picture(encoded))
        order = _by_rows(quads)
        return [tf.gather(quads, order), tf.gather(scores, order)]

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "images")])
    def serve(images: tf.Tensor) -> dict[str, tf.Tensor]:
        specs = [tf.RaggedTensorSpec(shape, tf.float32, 0) for shape in ([None, 4, 2], [None])]
        # One at a time, so that memory does not grow with the batch.
        quads, scores = tf.map_fn(detect, images, parallel_iterations=1, fn_output_signature=specs)
        count = tf.cast(scores.row_lengths(), tf.int32)
        scores = scores.to_tensor()
        shape = [*tf.unstack(tf.shape(scores)), 4, 2]  # an empty batch would lose its last axes
        return {"quads": tf.reshape(quads.to_tensor(), shape), "scores": scores, "count": count}

    return serve


def _by_rows(quads: tf.Tensor) -> tf.Tensor:
    """Rows from the top, each from the left. A box joins a row that reaches below its middle."""
    lefts, tops = tf.unstack(tf.reduce_min(quads, 1), axis=1)
    bottoms = tf.reduce_max(quads[..., 1], 1)
    rows, row, row_bottom = tf.zeros_like(tops), 0.0, -1.0
    for index in tf.argsort(tops, stable=True):
        if (tops[index] + bottoms[index]) / 2 > row_bottom:
            row, row_bottom = row + 1, bottoms[index]
        row_bottom = tf.minimum(row_bottom, bottoms[index])
        rows = tf.tensor_scatter_nd_update(rows, [[index]], [row])
    from_left = tf.argsort(lefts, stable=True)
    return tf.gather(from_left, tf.argsort(tf.gather(rows, from_left), stable=True))
