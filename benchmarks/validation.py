"""Scores models on the five validation sets, and on turned photos: F by IoU, and by coverage."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import peers

from keras_textdet import Detector
from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.evaluation import score
from keras_textdet.evaluation.scoring import find
from keras_textdet.synthetic import Fonts, SceneGenerator, write_scenes

SYNTHETIC_SEED = 2015
TURNED_SETS = "ICDAR 2015", "Total-Text", "TD500"


def synthetic(folder: Path, count: int, document_share: float) -> Dataset:
    """In fonts that training never sees, on backgrounds that need no data set."""
    generator = SceneGenerator(document_share=document_share, fonts=Fonts(held_out=True))
    write_scenes((generator(SYNTHETIC_SEED, index) for index in range(count)), folder)
    return read_dataset(folder)


def finder(model: str, threads: int | None) -> Callable:
    """A function from pixels and the labels' unit to quads."""
    if model == "RapidOCR":
        detect = peers.rapidocr(threads or 2)
        return lambda pixels, unit: np.reshape(detect(pixels), (-1, 4, 2))
    detector = Detector(model, threads=threads)
    return lambda pixels, unit: find(detector, pixels, unit)


def scores(find_in: Callable, dataset: Dataset, quarter_turns: int) -> str:
    found = []
    for photo in dataset:
        pixels = np.ascontiguousarray(np.rot90(photo.pixels(), quarter_turns))
        quads, (height, width) = find_in(pixels, dataset.unit), pixels.shape[:2]
        for _ in range(quarter_turns):  # back to the labels' frame
            quads = np.stack([height - quads[..., 1], quads[..., 0]], -1)
            height, width = width, height
        found.append(quads)
    return " / ".join(f"{score(dataset, found, name).f:.3f}" for name in ("iou", "coverage"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["edge"], help="ours, or RapidOCR")
    parser.add_argument("--icdar", required=True, help="ICDAR 2015's training half")
    parser.add_argument("--total-text", required=True, help="Total-Text's training photos")
    parser.add_argument("--td500", required=True, help="MSRA-TD500's training half")
    parser.add_argument("--turned", action="store_true", help="also by 90 and 180 degrees")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        sets = {
            "ICDAR 2015": read_dataset(args.icdar).split()[1],
            "Total-Text": read_dataset(args.total_text).split()[1],
            "TD500": read_dataset(args.td500).split()[1],
            "Scenes": synthetic(Path(folder, "scenes"), 100, document_share=0),
            "Documents": synthetic(Path(folder, "documents"), 40, document_share=1),
        }
        print("| Model |", " | ".join(sets), "|\n|---" + "|---" * len(sets) + "|")
        for model in args.models:
            find_in = finder(model, args.threads)
            for turns in range(3 if args.turned else 1):
                names = TURNED_SETS if turns else sets
                cells = [scores(find_in, sets[name], turns) for name in names]
                label = f"{model}, turned by {90 * turns}" if turns else model
                print(f"| {label} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
