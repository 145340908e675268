"""Training on several devices or machines, with TensorFlow's strategies.

With one device, or on another backend, every function here does the plain thing.
"""

import os
import shutil
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import keras
from keras import ops

from keras_textdet import replicas


@cache
def _strategy() -> Any:
    if keras.backend.backend() != "tensorflow":
        return None
    import tensorflow as tf

    if os.environ.get("TF_CONFIG"):
        return tf.distribute.MultiWorkerMirroredStrategy()
    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    return tf.distribute.MirroredStrategy(devices) if len(devices) > 1 else None


def scope() -> AbstractContextManager[Any]:
    """Build and compile a model in here, and it trains on every device, and on every worker.

    Workers find each other through `TF_CONFIG`. Call it before any other use of TensorFlow.
    """
    return _strategy().scope() if _strategy() else nullcontext()


def devices() -> str:
    """What this process trains on, in words."""
    names = replicas.accelerators()
    if not names and shutil.which("nvidia-smi"):
        return "the CPU; to use this machine's NVIDIA GPU, install the 'cuda' extra"
    return ", ".join(names) or "the CPU"


def is_chief() -> bool:
    """Whether this is the one process that writes files and prints."""
    return _strategy() is None or bool(_strategy().extended.should_checkpoint)


def agreed(model: keras.Model, value: float) -> float:
    """The mean of every worker's value. Workers that acted on their own clocks would hang."""
    if not replicas.spans_workers(model):
        return value
    strategy = model.distribute_strategy
    each = strategy.experimental_distribute_values_from_function(
        lambda _: ops.convert_to_tensor(value, "float64")
    )
    return float(strategy.reduce("MEAN", each, axis=None))
