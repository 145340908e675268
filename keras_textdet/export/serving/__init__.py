"""`Detector` once more, in TensorFlow ops alone, for a server that cannot run Python.

Each module follows its namesake in `media`, `inference` or `geometry`, and shares its constants.
tests/test_serving.py holds the two together.
"""

from typing import Any

import tensorflow as tf

from keras_textdet.contract import Contract
from keras_textdet.export.serving.pictures import decode_picture
from keras_textdet.export.serving.scales import ANY_LENGTH, COLUMNS, quads_of, scores_of, searcher


def serving_function(network: Any, contract: Contract) -> Any:
    """Encoded `images` to `quads` and `scores`, which are padded with zeros after `count`."""
    search = searcher(network, contract)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "images")])
    def serve(images: tf.Tensor) -> dict[str, tf.Tensor]:
        boxes, count = tf.zeros([0, COLUMNS], tf.float64), tf.zeros([0], tf.int32)
        for index in tf.range(tf.size(images)):
            tf.autograph.experimental.set_loop_options(
                parallel_iterations=1,  # so that memory does not grow with the batch
                shape_invariants=[(boxes, tf.TensorShape([None, COLUMNS])), (count, ANY_LENGTH)],
            )
            found = _by_rows(search(decode_picture(images[index])))
            boxes, count = tf.concat([boxes, found], 0), tf.concat([count, tf.shape(found)[:1]], 0)

        def padded(values: tf.Tensor) -> tf.Tensor:
            return tf.RaggedTensor.from_row_lengths(tf.cast(values, tf.float32), count).to_tensor()

        quads = tf.ensure_shape(padded(quads_of(boxes)), [None, None, 4, 2])
        return {"quads": quads, "scores": padded(scores_of(boxes)), "count": count}

    return serve


def _by_rows(boxes: tf.Tensor) -> tf.Tensor:
    """Rows from the top, each from the left. A box joins a row that reaches below its middle."""
    boxes = tf.gather(boxes, tf.argsort(tf.reduce_min(quads_of(boxes)[..., 1], 1), stable=True))
    lefts, tops = tf.unstack(tf.reduce_min(quads_of(boxes), 1), axis=1)
    bottoms = tf.reduce_max(quads_of(boxes)[..., 1], 1)
    rows, (row, row_bottom) = tf.zeros_like(tops), tf.unstack(tf.constant([0, -1], tf.float64))
    for index in tf.range(tf.size(tops)):
        if (tops[index] + bottoms[index]) / 2 > row_bottom:
            row, row_bottom = row + 1, bottoms[index]
        row_bottom = tf.minimum(row_bottom, bottoms[index])
        rows = tf.tensor_scatter_nd_update(rows, [[index]], [row])
    return tf.gather(boxes, tf.argsort(rows * (tf.reduce_max(lefts) + 1) + lefts, stable=True))
