"""What a model and its loss need when each device holds a part of the batch.

With one device, or on a backend other than TensorFlow, every function here does the plain thing.
"""

from functools import cache
from typing import Any

import keras
from keras import ops


def count(model: keras.Model) -> int:
    strategy = getattr(model, "distribute_strategy", None)
    return strategy.num_replicas_in_sync if strategy else 1


@cache
def accelerators() -> list[str]:
    """The names of the GPUs that this backend sees."""
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        return [device.name for device in tf.config.list_physical_devices("GPU")]
    return [name for name in keras.distribution.list_devices()[:1] if name[:3] != "cpu"]


def spans_workers(model: keras.Model) -> bool:
    total = count(model)
    return total > 1 and total > len(model.distribute_strategy.extended.worker_devices)


def batch_sum(values: Any) -> Any:
    """The sum over the whole batch, of which each replica holds a part."""
    total = ops.sum(values)
    if keras.backend.backend() != "tensorflow":
        return total
    import tensorflow as tf

    replica = tf.distribute.get_replica_context()
    return replica.all_reduce("SUM", total) if replica and tf.distribute.has_strategy() else total
