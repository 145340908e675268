"""The input of `model.fit`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from keras_textdet.contract import Unit
from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.media.degradations import Augment, degrade
from keras_textdet.sampling.batches import UPSIDE_DOWN_SHARE, Batches
from keras_textdet.sampling.curriculum import Curriculum
from keras_textdet.sampling.sources import Photos, Source
from keras_textdet.sampling.workers import in_processes

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


def dataset(
    data: str | os.PathLike[str] | Dataset | Mapping[Source, float],
    model: "TextModel",
    *,
    crop_size: int = 256,
    batch_size: int = 16,
    seed: int = 0,
    first_step: int = 0,
    curriculum: Curriculum | None = None,
    augment: Augment = degrade,
    mosaic_share: float = 0.0,
    upside_down_share: float = UPSIDE_DOWN_SHARE,
    workers: int = 0,
    replays: int = 0,
) -> Any:
    """Endless augmented batches with the model's targets; give `fit` a `steps_per_epoch`.

    `data` is a labelled folder, a `Dataset`, or a mapping of sources to their weights. The result
    is a `tf.data.Dataset` on the TensorFlow backend, and a generator on the others.
    For a model on several devices, each makes only its own part of every batch.

    A model that gives angles sees `upside_down_share` of its crops turned over, or it would forget
    which way up text is.

    `mosaic_share` of the examples are four crops of half the size. To keep one GPU busy, `workers`
    processes make the batches. While the next batch is not ready, they give a recent one again, up
    to `replays` times each.
    """
    import keras

    from keras_textdet import replicas

    if isinstance(data, str | os.PathLike):
        data = read_dataset(data, model.contract.only_unit)
    sources: Mapping[Source, float] = {Photos(data): 1} if isinstance(data, Dataset) else data
    batches = Batches(
        sources, model.contract, crop_size, batch_size, seed, model.heads, curriculum, augment
    )
    batches = replace(batches, mosaic_share=mosaic_share, upside_down_share=upside_down_share)
    if workers and replicas.count(model) > 1:
        raise ValueError("workers serve one device; several devices each make their own crops")
    if keras.backend.backend() == "tensorflow":
        from keras_textdet.training import tf_data

        if workers:
            return tf_data.from_iterator(in_processes(batches, first_step, workers, replays))
        return tf_data.as_tf_data(batches, first_step, model.distribute_strategy)
    if workers:
        return in_processes(batches, first_step, workers, replays, keras.ops.convert_to_tensor)
    return batches.starting_at(first_step)


def with_targets(examples: Any, model: "TextModel", unit: Unit | None = None) -> Any:
    """A `tf.data.Dataset` of (pixels, polygons), as one of (pixels, targets), ready to batch.

    `polygons` is (N, K, 2), and may be ragged. A third element marks the don't-care ones.
    """
    from keras_textdet.training import tf_data

    return tf_data.with_targets(examples, model, unit)
