"""Batches of crops and targets, in NumPy alone, so that any Keras backend can train on them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import cv2
import numpy as np

from keras_textdet.arrays import Array, Maps, Pixels
from keras_textdet.contract import SIDE_MULTIPLE, Contract
from keras_textdet.media.degradations import Augment, degrade
from keras_textdet.sampling.curriculum import Curriculum
from keras_textdet.sampling.sources import Crop, Draw, Photos, Scenes, Source
from keras_textdet.sampling.targets import encode
from keras_textdet.sampling.units import ByUnit

SERIALS_PER_SEED = 2**32
UPSIDE_DOWN_SHARE = 0.3  # with a fifth as many, 16,000 steps did not teach direction


@dataclass(frozen=True)
class Batches:
    """An endless run of batches. Each crop is a function of `seed`, its step and its place.

    So a run can resume, and devices can share a batch out. `sources` maps each source to its weight
    in the mixture. `heads` says whose targets to make, if not just the contract's.

    `mosaic_share` of the examples are four crops of half the size, which hold more words than one.
    `upside_down_share` of the crops are turned over, if the model learns the direction of reading.
    Where `lanes` processes take the steps in turn, each has its own pool of pictures.
    """

    sources: Mapping[Source, float]
    contract: Contract
    crop_size: int = 256
    batch_size: int = 16
    seed: int = 0
    heads: tuple[str, ...] = ()
    curriculum: Curriculum | None = None
    augment: Augment = degrade
    mosaic_share: float = 0.0
    upside_down_share: float = UPSIDE_DOWN_SHARE
    lanes: int = 1

    def __post_init__(self) -> None:
        if self.crop_size <= 0 or self.crop_size % SIDE_MULTIPLE:
            raise ValueError(
                f"crop_size must be a multiple of {SIDE_MULTIPLE}; received {self.crop_size}"
            )
        weights = list(self.sources.values())
        if not weights or min(weights) <= 0:
            raise ValueError(f"give each source a weight above 0; received {weights}")
        for source in self.sources:  # a source with the wrong labels fails now, not mid-run
            source.crop(Draw(self.crop_size, self.contract.units, np.random.default_rng(0)))

    def __call__(self, step: int, part: int = 0, parts: int = 1) -> tuple[Array, Maps]:
        """A step's batch, or one of its equal `parts`."""
        size = self.batch_size // parts
        places = range(part * size, (part + 1) * size)
        return _joined([self.example(step, place) for place in places], np.stack)

    def example(self, step: int, place: int) -> tuple[Array, Maps]:
        """The pixels and the targets at one place in a step's batch."""
        if np.random.default_rng([self.seed, step, place, 0, 1]).random() >= self.mosaic_share:
            return self._encoded(self.crop(step, place))
        quarters = [self._encoded(self.crop(step, place, quarter)) for quarter in (1, 2, 3, 4)]
        return _joined(quarters, lambda each: np.vstack([np.hstack(each[:2]), np.hstack(each[2:])]))

    def preload(self) -> None:
        """Decodes the sources' photos now, and not when each is first drawn."""
        for source in self.sources:
            if isinstance(source, Photos | Scenes):
                source.preload()

    def starting_at(self, step: int) -> Iterator[tuple[Array, Maps]]:
        return (self(step) for step in count(step))

    def crop(self, step: int, place: int, quarter: int = 0) -> Crop:
        """The augmented pixels at one place, or in one quarter of its mosaic, and their labels."""
        rng = np.random.default_rng([self.seed, step, place, quarter])
        shares = np.array(list(self.sources.values())) / sum(self.sources.values())
        index = rng.choice(len(shares), p=shares)
        turn, lane = divmod(step, self.lanes)
        serial = (self.seed * self.lanes + lane) * SERIALS_PER_SEED
        serial += int(turn * self.batch_size * shares[index])
        easiest = self.curriculum.photos(step) if self.curriculum else 1.0
        size = self.crop_size // 2 if quarter else self.crop_size
        draw = Draw(size, self.contract.units, rng, serial, easiest)
        pixels, labels = list(self.sources)[index].crop(draw)
        if self.contract.head == "ribbon" and rng.random() < self.upside_down_share:
            pixels, labels = _upside_down(pixels, labels)
        pixels = self.augment(pixels, rng)
        if self.curriculum:
            pixels = self.curriculum.harden(pixels, labels[self.contract.unit], step, rng)
        return pixels, labels

    def _encoded(self, crop: Crop) -> tuple[Array, Maps]:
        pixels, labels = crop
        return pixels, encode(labels, pixels.shape[:2], self.contract, self.heads)


def _upside_down(pixels: Pixels, labels: ByUnit) -> Crop:
    height, width = pixels.shape[:2]
    matrix = np.array([[-1, 0, width], [0, -1, height], [0, 0, 1]], float)
    turned = {unit: [region.moved(matrix) for region in each] for unit, each in labels.items()}
    return cv2.rotate(pixels, cv2.ROTATE_180), turned


def _joined(
    examples: list[tuple[Array, Maps]], join: Callable[[list[Array]], Array]
) -> tuple[Array, Maps]:
    maps = {name: join([each[name] for _, each in examples]) for name in examples[0][1]}
    return join([pixels for pixels, _ in examples]), maps
