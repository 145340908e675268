"""The share of validation words whose angle is within 45 degrees of right, in rotated pictures."""

import argparse

import numpy as np
import shapely
from validation import rotated_back

from keras_textdet import Detector
from keras_textdet.datasets import Photo, read_dataset
from keras_textdet.heads.ribbon.outlines import as_ribbon, chord

STEEPEST = 30  # degrees; no label says which way it reads, so level ones are taken to be upright


def errors(detector: Detector, photo: Photo, quarter_turns: int) -> list[float]:
    """In degrees, for each word whose centre lies on a level label."""
    pixels = np.ascontiguousarray(np.rot90(photo.pixels(), quarter_turns))
    found = detector(pixels)
    x, y = rotated_back(found.quads.mean(1), pixels, quarter_turns).T
    every = []
    for region in (region for region in photo.regions if not region.ignored):
        slope = np.angle(complex(*chord(as_ribbon(region.polygon))), deg=True)
        if abs(slope) <= STEEPEST:
            angles = found.angles[shapely.contains_xy(shapely.Polygon(region.polygon), x, y)]
            every += abs((angles + 90 * quarter_turns - slope + 180) % 360 - 180).tolist()
    return every


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("datasets", nargs="+")
parser.add_argument("--model", default="edge")
parser.add_argument("--every", type=int, default=1, help="take every nth validation picture")
options = parser.parse_args()
detector = Detector(options.model)
print("| | Upright | Reading upwards | Upside down | Reading downwards |\n" + "|---" * 5 + "|")
for folder in options.datasets:
    photos = read_dataset(folder).split()[1].photos[:: options.every]
    by_turn = [np.concatenate([errors(detector, p, turns) for p in photos]) for turns in range(4)]
    print(f"| {folder} |", " | ".join(f"{np.mean(each <= 45):.0%}" for each in by_turn), "|")
