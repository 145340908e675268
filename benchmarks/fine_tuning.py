"""Teaches `edge` a new habit with `textdet train`: boxes twice as tall. It is killed half way."""

import argparse
import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from keras_textdet.datasets import read_dataset

TRAINING_PHOTOS = 200
TWICE_AS_TALL = np.array([[3, 0, 0, -1], [0, 3, -1, 0], [0, -1, 3, 0], [-1, 0, 0, 3]]) / 2

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("icdar", help="ICDAR 2015's training half")
parser.add_argument("--minutes", type=float, default=10)
args = parser.parse_args()


def in_paddle_format(folder: Path, photos) -> Path:
    folder.mkdir()
    with (folder / "Label.txt").open("w", encoding="utf-8") as labels:
        for photo in photos:
            (folder / photo.path.name).symlink_to(photo.path.resolve())
            boxes = [
                {"transcription": r.text, "points": (TWICE_AS_TALL @ r.polygon).tolist()}
                for r in photo.regions
            ]
            print(photo.path.name, json.dumps(boxes), sep="\t", file=labels)
    return folder


def textdet(*arguments, timeout=None) -> None:
    subprocess.run([sys.executable, "-m", "keras_textdet", *arguments], check=True, timeout=timeout)


with tempfile.TemporaryDirectory() as name:
    training, held_out = read_dataset(args.icdar).split()
    taught = in_paddle_format(Path(name, "taught"), training.photos[:TRAINING_PHOTOS])
    unseen = in_paddle_format(Path(name, "unseen"), held_out)
    train = "train", taught, "--out", Path(name, "run"), "--minutes", str(args.minutes)
    with suppress(subprocess.TimeoutExpired):
        textdet(*train, timeout=30 * args.minutes)
    textdet(*train)
    for model in ("edge", Path(name, "run/model.keras")):
        textdet("eval", unseen, "--model", model)
