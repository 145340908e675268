"""The share of boxes that are found again, at IoU 0.5, when a validation picture moves a little."""

import argparse

import cv2

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation.protocols import iou
from keras_textdet.geometry.polygons import to_shapes

SHIFT = 2  # pixels, right and down; half of a cell, and so the hardest

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("datasets", nargs="+")
parser.add_argument("--model", default="edge")
options = parser.parse_args()
detector = Detector(options.model)
for folder in options.datasets:
    survived = []
    for photo in read_dataset(folder).split()[1]:
        pixels = photo.pixels()
        moved = cv2.copyMakeBorder(
            pixels[:-SHIFT, :-SHIFT], SHIFT, 0, SHIFT, 0, cv2.BORDER_REPLICATE
        )
        before, after = detector(pixels).quads, detector(moved).quads - SHIFT
        survived += iou(to_shapes(after), to_shapes(before), to_shapes([])).found.tolist()
    print(f"{folder}: {sum(survived) / len(survived):.1%} of {len(survived)} boxes")
