"""Crops a second through `model.fit`, with and without scenes, and from the pipeline alone."""

import argparse
import time

import keras

from keras_textdet import create_model, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training.callbacks import FusedBatchNorm, WideDepthwise

STEPS, BATCH_SIZE = 60, 16

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset")
parser.add_argument("--bfloat16", action="store_true")
args = parser.parse_args()
if args.bfloat16:
    keras.config.set_dtype_policy("mixed_bfloat16")

dataset, cache = read_dataset(args.dataset).split()[1], training.PhotoCache()
for photo in dataset:
    cache[photo]
photos = training.Photos(dataset, cache=cache)
scenes = training.Scenes(training.SceneGenerator((576, 576), backgrounds=[dataset], photos=cache))
model = create_model("edge", weights=None)
model.compile("adamw")

for name, sources in (("photos", {photos: 1}), ("a fifth scenes", {photos: 4, scenes: 1})):
    batches, ends = training.dataset(sources, model, batch_size=BATCH_SIZE), []
    clock = keras.callbacks.LambdaCallback(
        on_epoch_end=lambda *_, ends=ends: ends.append(time.perf_counter())
    )
    # The first epoch is not timed: it traces the step, and fills the pool of scenes.
    model.fit(
        batches,
        steps_per_epoch=STEPS,
        epochs=3,
        callbacks=[FusedBatchNorm(), WideDepthwise(), clock],
        shuffle=False,
        verbose=0,
    )
    start = time.perf_counter()
    crops = sum(len(pixels) for pixels, _ in batches.take(2 * STEPS))
    alone = crops / (time.perf_counter() - start)
    print(
        f"{name}: {crops / (ends[2] - ends[0]):.0f} crops/s in fit, {alone:.0f} from the pipeline"
    )
