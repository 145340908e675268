"""How `textdet train` starts, runs and fills memory as photos grow in number and in size."""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

from keras_textdet.datasets import icdar, read_dataset

CASES = {
    "1,000 of 720p": (1000, 1),
    "10,000 of 720p": (10_000, 1),
    "10,000 of 12 MP": (10_000, 3.6),
}
ORIGINALS = 50

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("icdar", help="ICDAR 2015's training half")
parser.add_argument("--steps", type=int, default=350, help="enough to fill the cache")
parser.add_argument("--precision", default="float32")
parser.add_argument("--once", type=float, help=argparse.SUPPRESS)
args = parser.parse_args()


def make_set(folder: Path, count: int, scale: float) -> None:
    """Links to a few photos under many names, each of which is decoded and cached on its own."""
    originals = []
    for photo in read_dataset(args.icdar).photos[:ORIGINALS]:
        path = folder / f".{photo.path.name}"
        Image.open(photo.path).resize((round(1280 * scale), round(720 * scale))).save(
            path, quality=92
        )
        originals.append((path, [r.moved(np.diag([scale, scale, 1])) for r in photo.regions]))
    for index, (path, regions) in zip(range(count), cycle(originals)):
        (folder / f"{index}.jpg").symlink_to(path)
        icdar.write(folder / f"gt_{index}.txt", regions)


def train_once() -> None:
    from keras_textdet.cli import app
    from keras_textdet.training.callbacks import Schedule

    ends, count_step = [], Schedule.on_train_batch_end
    Schedule.on_train_batch_end = lambda *a, **k: (count_step(*a, **k), ends.append(time.time()))
    with tempfile.TemporaryDirectory() as out:
        options = ["--out", out, "--steps", str(args.steps), "--precision", args.precision]
        app(["train", args.icdar, *options], standalone_mode=False)
    steps = np.diff(ends)
    steps = steps[np.arange(1, args.steps) % 50 > 0]  # the others wait for logs and validation
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps([ends[0] - args.once, 16 / steps.mean(), peak]))


if args.once:
    train_once()
else:
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            make_set(Path(folder), *case)
            options = [folder, "--steps", str(args.steps), "--precision", args.precision]
            options += ["--once", str(time.time())]
            output = subprocess.check_output([sys.executable, __file__, *options])
        first, rate, peak = json.loads(output.splitlines()[-1])
        print(f"{name}: first step after {first:.0f} s, {rate:.0f} crops/s, {peak:.1f} GB")
