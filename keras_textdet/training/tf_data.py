"""NumPy batches as a `tf.data.Dataset`."""

import atexit
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any

import tensorflow as tf

from keras_textdet.arrays import Array
from keras_textdet.training.batches import Batches

PREFETCHED_BATCHES = 4


def as_tf_data(batches: Batches, first_step: int) -> Any:
    example = batches(first_step)
    arrays = tf.nest.flatten(example)

    def make(step: int) -> list[Array]:
        with _shutdown.working() as wanted:
            return tf.nest.flatten(batches(int(step))) if wanted else arrays

    def load(step: Any) -> Any:
        tensors = tf.numpy_function(make, [step], [array.dtype for array in arrays])
        shaped = [tf.ensure_shape(t, a.shape) for t, a in zip(tensors, arrays, strict=True)]
        return tf.nest.pack_sequence_as(example, shaped)

    return tf.data.Dataset.counter(first_step).map(load).prefetch(PREFETCHED_BATCHES)


class _Shutdown:
    """Lets tf.data's threads fill their buffers and go idle before Python ends.

    After an error or Ctrl-C in `fit`, one that still wanted Python would hang the process.
    """

    def __init__(self) -> None:
        self._ending = False
        self._workers: set[int] = set()
        atexit.register(self._wait)

    @contextmanager
    def working(self) -> Iterator[bool]:
        self._workers.add(get_ident())
        try:
            yield not self._ending
        finally:
            self._workers.discard(get_ident())

    def _wait(self) -> None:
        self._ending = True
        while self._workers:
            time.sleep(0.01)
        time.sleep(0.1)


_shutdown = _Shutdown()
