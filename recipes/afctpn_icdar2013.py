"""Scores a model as the AFCTPN paper does on ICDAR 2013: one pass at a short side of 600."""

import argparse

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation import score
from keras_textdet.media.warping import resize

SHORT_SIDE = 600

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("dataset")
args = parser.parse_args()

detector, photos, found = Detector(args.model), read_dataset(args.dataset), []
for photo in photos:
    pixels = photo.pixels()
    scale = SHORT_SIDE / min(pixels.shape[:2])
    width, height = (round(side * scale) for side in pixels.shape[1::-1])
    detector.max_side = max(width, height)
    found.append(detector(resize(pixels, width, height)).quads / scale)
counts = score(photos, found, "deteval")
print(f"precision {counts.precision:.3f}  recall {counts.recall:.3f}  F {counts.f:.3f}")
