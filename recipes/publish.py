"""Turns a run's weights into the two files that ship: int8 TFLite, and float for fine-tuning."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from keras_textdet import Detector, create_model, training
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation import score
from keras_textdet.export import export_tflite
from keras_textdet.training.batches import Batches
from keras_textdet.zoo import CARDS
from keras_textdet.zoo.float_weights import save_float_weights

THRESHOLDS = np.arange(0.74, 0.96, 0.02).round(2).tolist()

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("name", choices=CARDS)
parser.add_argument("weights", help="a run's best.weights.h5")
parser.add_argument("datasets", nargs="+", help="training halves, to calibrate and validate on")
parser.add_argument("--out", type=Path, help="a folder, in place of the package's own")
args = parser.parse_args()

card = CARDS[args.name]
tflite = (args.out or card.tflite.parent) / card.tflite.name
tflite.parent.mkdir(parents=True, exist_ok=True)
model = create_model(args.name, weights=None)
model.load_weights(args.weights)

splits = [read_dataset(folder).split() for folder in args.datasets]
sources = {training.Photos(photos): 1 for photos, _ in splits}
calibration = list(Batches(sources, model.contract, crop_size=384, batch_size=48)(0)[0])
export_tflite(model, tflite, calibration)

# The threshold is chosen on the int8 file, since that is what users run.
detector = Detector(tflite, threshold=THRESHOLDS[0])
results = [(photos, [detector(p.pixels()) for p in photos]) for _, photos in splits]
mean_f = {
    threshold: fmean(
        score(photos, [each[each.scores >= threshold].quads for each in found]).f
        for photos, found in results
    )
    for threshold in THRESHOLDS
}
best = max(mean_f, key=mean_f.get)
model.contract = replace(model.contract, threshold=best)
export_tflite(model, tflite, calibration)
save_float_weights(model, tflite.with_name(card.float_weights.name))
print(f"{tflite}: threshold {best}, mean validation F {mean_f[best]:.3f}")
