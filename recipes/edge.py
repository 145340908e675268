"""Trains `edge`. Run the same command again to resume. docs/training.md lists the stages."""

import argparse
import sys
from pathlib import Path

import keras

from keras_textdet import Detector, create_model, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training.callbacks import Run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--icdar", type=Path, required=True, help="ICDAR 2015's training half")
parser.add_argument("--total-text", type=Path, help="Total-Text's training photos, to mix in")
parser.add_argument("--td500", type=Path, help="MSRA-TD500's training half, as backgrounds")
parser.add_argument("--scenes", action="store_true", help="mix in synthetic scenes")
parser.add_argument("--mine-with", help="a model whose false alarms to train on")
parser.add_argument("--out", type=Path, required=True)
parser.add_argument("--start", default="imagenet", help="imagenet, text or a .weights.h5 file")
parser.add_argument("--minutes", type=float, default=150)
parser.add_argument("--learning-rate", type=float, default=2e-3)
parser.add_argument("--crop-size", type=int, default=256)
parser.add_argument("--batch-size", type=int, default=16)
parser.add_argument("--steps-per-epoch", type=int, default=2500)
parser.add_argument("--seed", type=int, default=0, help="give each stage its own")
parser.add_argument("--bfloat16", action="store_true", help="faster where the CPU has it")
args = parser.parse_args()

run = Run(args.out, minutes=args.minutes)
if run.finished:
    print(f"already finished; the weights are in {run.best}")
    sys.exit()

cache = training.PhotoCache(gigabytes=8)
miner = args.mine_with and Detector(args.mine_with, threshold=0.5, max_side=cache.max_side)
sources: dict[training.Source, float] = {}
backgrounds, validation = [], []
for folder, weight, cropping in (
    (args.icdar, 0.44, training.Cropping(scale=(0.6, 1.7))),
    (args.total_text, 0.25, training.Cropping(scale=(0.3, 1.3))),
):
    if folder:
        photos, held_out = read_dataset(folder).split()
        sources[training.Photos(photos, cropping, cache)] = weight
        if miner:
            sources[training.FalseAlarms(photos, miner, cropping, cache)] = weight / 5
        backgrounds.append(photos)
        validation.append(held_out)
if args.td500:
    backgrounds.append(read_dataset(args.td500).split()[0])
if args.scenes:
    generator = training.SceneGenerator((576, 576), backgrounds=backgrounds, photos=cache)
    sources[training.Scenes(generator, args.seed)] = 0.2

if args.bfloat16:
    keras.config.set_dtype_policy("mixed_bfloat16")
from_file = args.start.endswith(".weights.h5")
model = create_model("edge", weights=None if from_file else args.start)
if from_file:
    model.load_weights(args.start)
optimizer = keras.optimizers.AdamW(args.learning_rate, weight_decay=0.05, beta_2=0.99)
optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
model.compile(optimizer)

batches = training.dataset(
    sources,
    model,
    crop_size=args.crop_size,
    batch_size=args.batch_size,
    seed=args.seed,
    first_step=run.first_step,
)
model.fit(
    batches,
    steps_per_epoch=args.steps_per_epoch,
    epochs=9999,  # the run's schedule stops it sooner
    callbacks=run.callbacks(validation),
    shuffle=False,
    verbose=1 if sys.stdout.isatty() else 2,
)
