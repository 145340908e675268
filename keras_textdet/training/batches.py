"""Batches of crops and targets, in NumPy alone, so that any Keras backend can train on them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from keras_textdet.arrays import Array, Maps
from keras_textdet.datasets.labels import ignored_mask
from keras_textdet.geometry import HEADS
from keras_textdet.runtimes.contract import SIDE_MULTIPLE, Contract
from keras_textdet.training.degradations import degrade
from keras_textdet.training.sources import Source


@dataclass(frozen=True)
class Batches:
    """An endless run of batches, each a function of `seed` and its step, so a run can resume.

    `sources` maps each source to its weight in the mixture.
    """

    sources: Mapping[Source, float]
    contract: Contract
    crop_size: int = 256
    batch_size: int = 16
    seed: int = 0
    heads: tuple[str, ...] = ()  # whose targets to make, if not just the contract's

    def __post_init__(self) -> None:
        if self.crop_size <= 0 or self.crop_size % SIDE_MULTIPLE:
            raise ValueError(
                f"crop_size must be a multiple of {SIDE_MULTIPLE}; received {self.crop_size}"
            )
        weights = list(self.sources.values())
        if not weights or min(weights) <= 0:
            raise ValueError(f"give each source a weight above 0; received {weights}")
        for source in self.sources:  # a source with the wrong labels fails now, not mid-run
            source.crop(self.crop_size, self.contract.unit, 0, np.random.default_rng(0))

    def __call__(self, step: int) -> tuple[Array, Maps]:
        rng = np.random.default_rng([self.seed, step])
        sources, weights = list(self.sources), np.array(list(self.sources.values()), float)
        shares = weights / weights.sum()
        crops, targets = [], []
        for index in rng.choice(len(sources), self.batch_size, p=shares):
            serial = int(step * self.batch_size * shares[index])
            pixels, regions = sources[index].crop(self.crop_size, self.contract.unit, serial, rng)
            polygons, ignored = [region.polygon for region in regions], ignored_mask(regions)
            crops.append(degrade(pixels, rng))
            targets.append({})
            for head in self.heads or [self.contract.head]:
                shape, stride = pixels.shape[:2], self.contract.stride
                targets[-1] |= HEADS[head].encode(polygons, ignored, shape, stride)
        return np.stack(crops), {name: np.stack([t[name] for t in targets]) for name in targets[0]}

    def starting_at(self, step: int) -> Iterator[tuple[Array, Maps]]:
        return (self(step) for step in count(step))
