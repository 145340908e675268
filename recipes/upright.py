"""Trains the small network that checks which way up text is, and writes it as TFLite."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import keras
import mixture
import numpy as np
import tensorflow as tf

from keras_textdet.arrays import Array, Pixels
from keras_textdet.datasets import Dataset
from keras_textdet.datasets.labels import Region
from keras_textdet.geometry.ribbons import thickness
from keras_textdet.layers import conv_norm
from keras_textdet.media.crops import crop
from keras_textdet.media.glances import HEIGHT, WIDTH, glance
from keras_textdet.sampling.units import with_direction
from keras_textdet.synthetic import KINDS, SceneGenerator
from keras_textdet.training import recipe

BATCH = 128
GLANCES_OF_A_SET, GLANCES_OF_A_SCENE = 20_000, 40
WORD_LISTS = 30  # their weight among the kinds of scene, which makes them about a quarter

parser = argparse.ArgumentParser(description=__doc__)
mixture.add_sets(parser)
parser.add_argument("--out", type=Path, required=True, help="the .tflite file")
parser.add_argument("--scenes", type=int, default=5000)
parser.add_argument("--steps", type=int, default=16_000)
args = parser.parse_args()
keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)


def glances(pixels: Pixels, regions: Sequence[Region], count: int) -> Iterator[Array]:
    """Upright ones, boxed as loosely as a detector would, and some of them blurred."""
    known = [each for each in map(with_direction, regions) if each.directed and not each.ignored]
    for index in rng.permutation(np.tile(np.arange(len(known)), 6))[:count]:
        ribbon = known[index].polygon
        ribbon = ribbon + rng.normal(0, 0.05 * thickness(ribbon), ribbon.shape)
        cut = crop(pixels, ribbon, rng.uniform(0.03, 0.3))
        if rng.random() < 0.15 and (zoom := rng.uniform(10, 20) / len(cut)) < 1:
            size = np.ceil(np.multiply(cut.shape[1::-1], zoom)).astype(int).tolist()
            cut = cv2.resize(cut, size, interpolation=cv2.INTER_AREA)
        yield glance(cut, rng.random()).astype(np.float16)


def of_photos(photos: Dataset, count: int) -> list[Array]:
    share = -(-count // len(photos))
    return [each for photo in photos for each in glances(photo.pixels(), photo.regions, share)]


def of_scenes(count: int) -> Iterator[Array]:
    kinds = {name: kind.weight for name, kind in KINDS.items()} | {"word_list": WORD_LISTS}
    generator = SceneGenerator((448, 448), bent_share=0.2, kinds=kinds)
    for scene in (generator(0, index) for index in range(count)):
        words = scene.labels["word"]
        yield from glances(scene.pixels, words, min(GLANCES_OF_A_SCENE, 3 * len(words)))


def batches(upright: Array) -> Iterator[tuple[Array, Array]]:
    """Half of each is turned over, and any may have light and dark swapped."""
    is_upright = np.arange(BATCH) % 2 == 0
    while True:
        batch = upright[rng.integers(len(upright), size=BATCH)].astype(np.float32)
        batch[~is_upright] = batch[~is_upright, ::-1, ::-1]
        yield batch * rng.choice(np.float32([-1, 1]), (BATCH, 1, 1, 1)), is_upright[:, None]


def network() -> keras.Model:
    """Each letter's features are averaged along the glance. It gives the log odds of upright."""
    x = pixels = keras.Input((HEIGHT, WIDTH, 1), name="glance")
    for index, (filters, stride) in enumerate([(16, 2), (32, 2), (32, 1), (64, 2), (64, 1)]):
        x = conv_norm(x, filters, 3, stride, name=f"block_{index}")
    x = keras.layers.Conv2D(96, (x.shape[1], 1), activation="relu")(x)
    return keras.Model(pixels, keras.layers.Dense(1)(keras.layers.GlobalAveragePooling2D()(x)))


splits = mixture.read_splits(args)
real = [each for photos, _ in splits.values() for each in of_photos(photos, GLANCES_OF_A_SET)]
upright = np.array([*real, *of_scenes(args.scenes)])
print(f"{len(upright)} glances, {len(real)} of them real")

model = network()
rate = keras.optimizers.schedules.CosineDecay(0.0, args.steps, warmup_target=3e-3, warmup_steps=100)
model.compile(recipe.muon(rate), keras.losses.BinaryCrossentropy(from_logits=True))
model.fit(batches(upright), epochs=20, steps_per_epoch=args.steps // 20, verbose=2, shuffle=False)

converter = tf.lite.TFLiteConverter.from_keras_model(model)
converter.optimizations = [tf.lite.Optimize.DEFAULT]
converter.target_spec.supported_types = [tf.float16]
args.out.write_bytes(converter.convert())

for name, (_, held_out) in splits.items():
    seen = np.array(of_photos(held_out, 2000), np.float32)
    odds = model.predict(np.concatenate([seen, seen[:, ::-1, ::-1]]), BATCH, verbose=0)
    right = np.mean((odds[:, 0] > 0) == (np.arange(len(odds)) < len(seen)))
    print(f"{name}: {right:.1%} of validation glances")
