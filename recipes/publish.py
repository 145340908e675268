"""Turns a run's model into the files that ship: int8 TFLite, and compact weights for Keras."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from keras_textdet import Detector, create_model, load_model
from keras_textdet.datasets import read_dataset
from keras_textdet.export import export_tflite
from keras_textdet.export.calibration import calibration_pictures
from keras_textdet.models.channels import narrowed
from keras_textdet.training import recipe
from keras_textdet.training.thresholds import best_threshold
from keras_textdet.zoo import CARDS
from keras_textdet.zoo.float_weights import load_float_weights, save_float_weights
from keras_textdet.zoo.provenance import origin, provenance

THRESHOLDS = np.arange(0.70, 0.97, 0.02).round(2).tolist()

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("name", choices=CARDS)
parser.add_argument("model", type=Path, help="a run's model.keras")
parser.add_argument("datasets", nargs="+", help="training splits, to calibrate and validate on")
parser.add_argument("--out", type=Path, help="a folder, in place of the package's own")
parser.add_argument("--threshold", type=float, help="in place of the one with the best F by IoU")
parser.add_argument("--average", action="append", help="with this NAME@ID or run's model.keras")
args = parser.parse_args()

card, trained = CARDS[args.name], load_model(args.model)
folder = args.out or card.tflite.parent
folder.mkdir(parents=True, exist_ok=True)
weights, tflite = folder / card.float_weights.name, folder / card.tflite.name
splits = [read_dataset(source, trained.contract.unit).split() for source in args.datasets]

record = provenance(args.model, args.name)  # before its parent's weights are replaced
if args.average:
    record["averaged_with"] = [origin(each, args.name) for each in args.average]
    recipe.average(trained, [recipe.start_from(each, args.name) for each in args.average])
model = create_model(args.name, weights=None)
trained = narrowed(trained)
model.set_weights(trained.get_weights())  # fails unless the card holds the model's real shape
model.contract = trained.contract
save_float_weights(model, weights)
load_float_weights(model, weights)  # rounded, as users will have them
paths = [photo.path for photos, _ in splits for photo in photos]
calibration = calibration_pictures(paths, model.contract)


def write() -> Detector:
    """Gives what users will run."""
    save_float_weights(model, weights)
    if not card.ships_tflite:
        return Detector(model)
    export_tflite(model, tflite, calibration)
    return Detector(tflite)


validation = [held_out for _, held_out in splits]
threshold = args.threshold or best_threshold(write(), validation, THRESHOLDS)[0]
model.contract = replace(model.contract, threshold=threshold)
write()
(folder / card.provenance.name).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
print(f"{args.name}: threshold {threshold}, in {folder}")
