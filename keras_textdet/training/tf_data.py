"""NumPy batches as a `tf.data.Dataset`."""

import atexit
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from threading import get_ident
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from keras_textdet.arrays import Array
from keras_textdet.contract import SIDE_MULTIPLE, Unit
from keras_textdet.sampling.batches import Batches
from keras_textdet.sampling.targets import targets

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

PREFETCHED_BATCHES = 4


def as_tf_data(batches: Batches, first_step: int, strategy: Any) -> Any:
    replicas = strategy.num_replicas_in_sync
    if replicas == 1:
        return _parts(batches, first_step, range(1), 1)
    if batches.batch_size % replicas:
        raise ValueError(
            f"batch_size must divide among {replicas} devices; received {batches.batch_size}"
        )

    def for_worker(context: Any) -> Any:
        count = replicas // context.num_input_pipelines
        first = context.input_pipeline_id * count
        return _parts(batches, first_step, range(first, first + count), replicas)

    return strategy.distribute_datasets_from_function(for_worker)


def from_iterator(batches: Iterator[Any]) -> Any:
    """Keras would wrap it too, with a tuner that holds up the program's exit for up to a minute."""
    first = next(batches)  # here, so that any processes fork from the caller's thread
    signature = tf.nest.map_structure(lambda array: tf.TensorSpec(array.shape, array.dtype), first)
    stream = chain([first], batches)
    dataset = tf.data.Dataset.from_generator(lambda: stream, output_signature=signature)
    return _prefetched(dataset, PREFETCHED_BATCHES)


def with_targets(examples: Any, model: "TextModel", unit: Unit | None) -> Any:
    blank = targets(model, (SIDE_MULTIPLE, SIDE_MULTIPLE), [], unit=unit)

    def make(shape: Any, polygons: Any, ignored: Any = None) -> list[Array]:
        with _shutdown.working():
            maps = targets(model, shape.numpy().tolist(), polygons.numpy(), ignored, unit)
        return [maps[name] for name in blank]

    def load(pixels: Any, polygons: Any, ignored: Any = None) -> Any:
        labels = [polygons] if ignored is None else [polygons, ignored]
        tensors = tf.py_function(make, [tf.shape(pixels), *labels], [tf.float32] * len(blank))
        return pixels, {
            name: tf.ensure_shape(tensor, (None, None, blank[name].shape[2]))
            for name, tensor in zip(blank, tensors, strict=True)
        }

    return examples.map(load)


def _parts(batches: Batches, first_step: int, own: range, parts: int) -> Any:
    """For each step in turn, this worker's `own` parts of its batch."""
    example = batches(first_step, own[0], parts)
    arrays = tf.nest.flatten(example)

    def make(number: int) -> list[Array]:
        step, index = divmod(int(number), len(own))
        with _shutdown.working() as wanted:
            return tf.nest.flatten(batches(step, own[index], parts)) if wanted else arrays

    def load(number: Any) -> Any:
        tensors = tf.numpy_function(make, [number], [array.dtype for array in arrays])
        shaped = [tf.ensure_shape(t, a.shape) for t, a in zip(tensors, arrays, strict=True)]
        return tf.nest.pack_sequence_as(example, shaped)

    numbers = tf.data.Dataset.counter(first_step * len(own))
    return _prefetched(numbers.map(load), PREFETCHED_BATCHES * len(own))


def _prefetched(batches: Any, count: int) -> Any:
    options = tf.data.Options()
    options.autotune.enabled = False  # nothing here is tuned, and its thread can delay an exit
    return batches.prefetch(count).with_options(options)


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
