"""Exports models in every way that runs here, and prints each export's size, time and F."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import tensorflow as tf

from keras_textdet import Detector, create_model, load_model
from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.errors import ExportError
from keras_textdet.evaluation import score
from keras_textdet.evaluation.protocols import PROTOCOLS
from keras_textdet.export import export_model
from keras_textdet.export.calibration import MOST_PICTURES
from keras_textdet.export.saved_model import served_detector
from keras_textdet.runtimes.tiling import padded
from keras_textdet.zoo import CARDS

PRECISIONS = "fp32", "fp16", "int8"
TARGETS = {  # the label, the suffix and the precisions
    "tflite": ("TFLite", ".tflite", PRECISIONS),
    "onnx": ("ONNX", ".onnx", PRECISIONS),
    "savedmodel": ("SavedModel", "", PRECISIONS[:1]),
    "tensorrt": ("TensorRT", ".engine", PRECISIONS),
}


def detectors(
    model, calibration: list, args: argparse.Namespace
) -> Iterator[tuple[str, float, Callable]]:
    """Each one's label, its megabytes, and a function from pixels to boxes."""
    for to in args.to:
        name, suffix, precisions = TARGETS[to]
        for precision in filter(args.precision.__contains__, precisions):
            with tempfile.TemporaryDirectory() as folder:
                label, path = f"{name} {precision}", Path(folder, f"model{suffix}")
                pictures = calibration if precision == "int8" else None
                try:
                    with redirect_stdout(sys.stderr):
                        report = export_model(
                            model, path, to=to, precision=precision, calibrate=pictures
                        )
                except ExportError as error:
                    print(f"{label}: {error}", file=sys.stderr)
                    continue
                if report.not_run:
                    print(f"{label}: built but not run: {report.not_run}", file=sys.stderr)
                    break
                yield label, report.megabytes, Detector(path, threads=1)
                if to == "savedmodel":
                    yield "SavedModel, served", report.megabytes, served_detector(path)


def measure(
    detect: Callable, photos: Dataset, join: bool, args: argparse.Namespace
) -> tuple[float, float]:
    """The median milliseconds of CPU time from pixels to boxes, for each photo, and F."""
    seconds, quads = [], []
    for first in range(0, len(photos), args.stack):
        group = [photo.pixels() for photo in photos.photos[first : first + args.stack]]
        width = max(each.shape[1] for each in group)
        pixels = np.concatenate([padded(each, (width, len(each))) for each in group])
        start = time.process_time()
        found = detect(pixels)
        seconds.append((time.process_time() - start) / len(group))
        boxes = (found.lines() if join else found).quads
        middles = boxes[..., 1].mean(1)
        for top, bottom in pairwise(np.cumsum([0, *map(len, group)])):
            quads.append(boxes[(top <= middles) & (middles < bottom)] - (0, top))
    return 1000 * statistics.median(seconds), score(photos, quads, args.protocol).f


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", help="zoo names or .keras files")
    parser.add_argument(
        "--data", required=True, help="a training split; its validation tenth scores"
    )
    parser.add_argument("--protocol", choices=PROTOCOLS, default="iou")
    parser.add_argument("--to", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--precision", nargs="+", choices=PRECISIONS, default=PRECISIONS)
    parser.add_argument("--photos", type=int, help="score only this many, for a slow model")
    parser.add_argument("--stack", type=int, default=1, help="photos in each long picture")
    parser.add_argument("--whole", action="store_true", help="score the other nine tenths too")
    parser.add_argument("--calibration", type=int, default=MOST_PICTURES, help="photos, for int8")
    args = parser.parse_args()
    tf.config.threading.set_intra_op_parallelism_threads(1)

    whole = read_dataset(args.data)
    training, validation = whole.split()
    validation = replace(whole, photos=(whole if args.whole else validation).photos[: args.photos])
    sample = list(training)[:: max(1, len(training) // args.calibration)]
    calibration = [photo.pixels() for photo in sample]
    print("| Model | Export | MB | ms | F |\n" + "|---" * 5 + "|")
    for name in args.models:
        model = create_model(name) if name in CARDS else load_model(name)
        join = validation.unit == "line" and model.contract.unit == "word"
        for label, megabytes, detect in detectors(model, calibration, args):
            ms, f = measure(detect, validation, join, args)
            print(f"| `{name}` | {label} | {megabytes:.1f} | {ms:.0f} | {f:.4f} |", flush=True)


if __name__ == "__main__":
    main()
