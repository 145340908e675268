"""Turns a run's model into the files that ship: int8 TFLite, and compact weights for Keras."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from keras_textdet import Detector, create_model, load_model, training
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation import predict, score
from keras_textdet.export import export_tflite
from keras_textdet.training.batches import Batches
from keras_textdet.training.thresholds import best_threshold
from keras_textdet.zoo import CARDS
from keras_textdet.zoo.float_weights import is_large, load_float_weights, save_float_weights

THRESHOLDS = np.arange(0.70, 0.97, 0.02).round(2).tolist()

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("name", choices=CARDS)
parser.add_argument("model", help="a run's model.keras")
parser.add_argument("datasets", nargs="+", help="training halves, to calibrate and validate on")
parser.add_argument("--out", type=Path, help="a folder, in place of the package's own")
parser.add_argument("--threshold", type=float, help="in place of the one with the best F by IoU")
args = parser.parse_args()

card, trained = CARDS[args.name], load_model(args.model)
folder = args.out or card.tflite.parent
folder.mkdir(parents=True, exist_ok=True)
weights, tflite = folder / card.float_weights.name, folder / card.tflite.name
splits = [read_dataset(source, trained.contract.unit).split() for source in args.datasets]

model = create_model(args.name, weights=None)
save_float_weights(trained, weights)
load_float_weights(model, weights)  # rounded, as users will have them
sources = {training.Photos(photos): 1 for photos, _ in splits}
calibration = list(Batches(sources, model.contract, crop_size=384, batch_size=48)(0)[0])


def write() -> Detector:
    """Gives what users will run. A large model ships once only, as weights for Keras."""
    save_float_weights(model, weights)
    if is_large(model):
        return Detector(model)
    export_tflite(model, tflite, calibration)
    return Detector(tflite)


validation = [held_out for _, held_out in splits]
threshold = args.threshold or best_threshold(write(), validation, THRESHOLDS)[0]
model.contract = replace(model.contract, threshold=threshold)
detector = write()
scores = [score(photos, predict(detector, photos)).f for photos in validation]
print(f"{args.name}: threshold {threshold}, mean validation F {fmean(scores):.3f}")
