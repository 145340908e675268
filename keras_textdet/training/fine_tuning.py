"""Training on a user's own photos, with nothing to configure: the work behind `textdet train`."""

import hashlib
import logging
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean

import keras

from keras_textdet import replicas
from keras_textdet.arrays import Pixels
from keras_textdet.contract import Unit
from keras_textdet.datasets import Dataset
from keras_textdet.datasets.labels import Photo, Region
from keras_textdet.datasets.photo_cache import PhotoCache
from keras_textdet.datasets.splits import read_splits
from keras_textdet.detector import Detector
from keras_textdet.errors import ModelError, PictureError
from keras_textdet.evaluation import predict, score
from keras_textdet.models import TextModel
from keras_textdet.sampling.curriculum import Curriculum
from keras_textdet.sampling.sources import Photos, Source
from keras_textdet.training import distribution, recipe
from keras_textdet.training.pipeline import dataset
from keras_textdet.training.run import Run
from keras_textdet.zoo import CARDS, create_model, load_model

log = logging.getLogger(__name__)
LEARNING_RATE = 7e-4
CROPS_PER_DEVICE = 16


class FineTuning:
    """A run that starts from a zoo name or a `.keras` file. Make it again to resume.

    `curriculum` is a number of steps, or 0 for none. `precision` is a Keras dtype policy. `unit`
    is that of labels that do not say.
    """

    def __init__(
        self,
        datasets: Sequence[Path],
        model: str,
        out: Path,
        *,
        val: Path | None = None,
        steps: int | None = None,
        minutes: float | None = None,
        curriculum: int = 0,
        precision: str = "float32",
        unit: Unit | None = None,
    ) -> None:
        distribution.scope()  # workers must find each other before TensorFlow does anything else
        self.start, self._precision = _starting_model(model), precision
        self._shipped = model if model in CARDS and CARDS[model].shipped else None
        self._curriculum = Curriculum(curriculum) if curriculum else None
        labelled_by = unit or self.start.contract.only_unit
        self.training, self.validation = read_splits(datasets, val, labelled_by)
        settings = {
            "model": model if model in CARDS else _digest(Path(model).read_bytes()),
            "training data": _fingerprint(self.training),
            "validation data": _fingerprint(self.validation),
            "curriculum": curriculum,
            "precision": precision,
            "unit": unit,
        }
        self.run = Run(out, self.validation, steps=steps, minutes=minutes, settings=settings)

    @cached_property
    def f_before(self) -> float:
        """For a zoo model, that of its shipped file, which is far quicker to score."""
        detector = Detector(self._shipped or self.start)
        return fmean(score(photos, predict(detector, photos)).f for photos in self.validation)

    def fit(self) -> float:
        """Trains for what is left of the budget, and gives the saved model's validation F."""
        if not self.run.finished:
            if self.run.is_chief:
                self.run.validation.start = self.start, self.f_before
            self._fit()
        return self.run.validation.best_f

    def _fit(self) -> None:
        with distribution.scope():
            model = self.run.resumed(self.start.copy(self._precision))
            model.compile(recipe.adamw(LEARNING_RATE))
        cache = _WatchedCache()
        sources: dict[Source, float] = {Photos(d, cache=cache): len(d) for d in self.training}
        batches = dataset(
            sources,
            model,
            batch_size=CROPS_PER_DEVICE * replicas.count(model),
            first_step=self.run.first_step,
            curriculum=self._curriculum,
        )
        try:
            model.fit(batches, **self.run.fit_options())
        except Exception:
            if cache.fault:
                raise PictureError(f"{cache.fault}; --check lists every such photo") from None
            raise


class _WatchedCache(PhotoCache):
    """Keeps a broken photo's fault, which tf.data would bury in pages of its own."""

    fault: PictureError | None = None

    def __getitem__(self, photo: Photo) -> tuple[Pixels, list[Region]]:
        try:
            return super().__getitem__(photo)
        except PictureError as fault:
            self.fault = fault
            raise


def _starting_model(model: str) -> TextModel:
    keras.utils.set_random_seed(0)
    if model.lower().endswith(".keras"):
        return load_model(model)
    if model not in CARDS:
        raise ModelError(f"{model}: training starts from a .keras file or {', '.join(CARDS)}")
    if CARDS[model].shipped:
        return create_model(model)
    weights = "imagenet" if CARDS[model].has_imagenet_weights else None
    log.warning("%s has no trained weights, so it starts from %s ones", model, weights or "random")
    return create_model(model, weights)


def _fingerprint(datasets: Sequence[Dataset]) -> str:
    """The same for a set that has moved, and different once a label changes."""
    labels = [
        (photo.path.name, [(region.polygon.tolist(), region.ignored) for region in photo.regions])
        for photos in datasets
        for photo in photos
    ]
    return f"{len(labels)} photos ({_digest(repr(labels).encode())})"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
