"""The share of labelled words that redaction covers, on each data set's validation photos."""

import argparse

import cv2
import numpy as np

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset

COVERED = 0.9  # of a word's area

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("datasets", nargs="+")
detector = Detector()
for folder in parser.parse_args().datasets:
    words, pictures = [], []
    for photo in read_dataset(folder).split()[1]:
        # Lifting true black by one level leaves the fill as the only black.
        filled = ~detector.redact(photo.pixels().clip(1)).any(2)
        pictures.append(filled.mean())
        for region in photo.regions:
            if not region.ignored:
                word = np.zeros(filled.shape, np.uint8)
                cv2.fillPoly(word, [region.polygon.round().astype(np.int32)], 1)
                words.append(filled[word > 0].mean() >= COVERED)
    print(f"{folder}: {np.mean(words):.1%} of {len(words)} covered; {np.mean(pictures):.1%} filled")
