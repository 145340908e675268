"""Scores models on the validation sets, also rotated: F by IoU, and by coverage."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import peers

from keras_textdet import Detector
from keras_textdet.contract import Unit
from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.evaluation import score
from keras_textdet.evaluation.scoring import find
from keras_textdet.synthetic import Fonts, SceneGenerator, write_scenes

SYNTHETIC_SEED = 2015
REAL_SETS: dict[str, tuple[str, Unit]] = {
    "icdar": ("ICDAR 2015", "word"),
    "total_text": ("Total-Text", "word"),
    "icdar2003": ("ICDAR 2003", "word"),
    "born_digital": ("Born-digital", "word"),
    "td500": ("MSRA-TD500", "line"),
    "mtwi": ("MTWI", "line"),
    "sroie": ("SROIE", "line"),
}


def synthetic(folder: Path, count: int, document_share: float) -> Dataset:
    """In fonts that training never sees, on backgrounds that need no data set."""
    generator = SceneGenerator(document_share=document_share, fonts=Fonts(held_out=True))
    write_scenes((generator(SYNTHETIC_SEED, index) for index in range(count)), folder)
    return read_dataset(folder)


def peer_finder(threads: int | None, **settings: object) -> Callable:
    """Like `find`: from pixels, the labels' unit and whether they are curved, to outlines."""
    detect = peers.rapidocr(threads or 2, **settings)
    return lambda pixels, unit, curved: np.reshape(detect(pixels), (-1, 4, 2))


def finders(args: argparse.Namespace) -> Iterator[tuple[str, Callable]]:
    for model in args.models:
        if model == "RapidOCR":
            yield model, peer_finder(args.threads)
        else:
            yield model, partial(find, Detector(model, threads=args.threads))
    if args.pp_ocr:
        yield "PP-OCRv6 tiny", peer_finder(args.threads, model=args.pp_ocr, **peers.PP_OCR_TINY)


def rotated_back(points: np.ndarray, rotated: np.ndarray, quarter_turns: int) -> np.ndarray:
    """Points in a picture that `np.rot90` made, in the frame of its labels."""
    height, width = rotated.shape[:2]
    for _ in range(quarter_turns):
        points = np.stack([height - points[:, 1], points[:, 0]], -1)
        height, width = width, height
    return points


def scores(find_in: Callable, dataset: Dataset, quarter_turns: int) -> str:
    found, curved = [], dataset.has_polygons
    for photo in dataset:
        pixels = np.ascontiguousarray(np.rot90(photo.pixels(), quarter_turns))
        outlines = find_in(pixels, dataset.unit, curved)
        found.append([rotated_back(each, pixels, quarter_turns) for each in outlines])
    return " / ".join(f"{score(dataset, found, name).f:.3f}" for name in ("iou", "coverage"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["edge"], help="ours, or RapidOCR")
    parser.add_argument("--pp-ocr", help="PP-OCRv6 tiny's det.onnx, to score too")
    for option, (name, _) in REAL_SETS.items():
        parser.add_argument(f"--{option.replace('_', '-')}", help=f"{name}'s training split")
    parser.add_argument("--synthetic", action="store_true", help="also scenes and documents")
    parser.add_argument("--rotated", action="store_true", help="also by 90 and 180 degrees")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()

    sets = {
        name: read_dataset(getattr(args, option), unit).split()[1]
        for option, (name, unit) in REAL_SETS.items()
        if getattr(args, option)
    }
    with tempfile.TemporaryDirectory() as folder:
        if args.synthetic:
            sets["Scenes"] = synthetic(Path(folder, "scenes"), 100, document_share=0)
            sets["Documents"] = synthetic(Path(folder, "documents"), 40, document_share=1)
        print("| Model |", " | ".join(sets), "|\n|---" + "|---" * len(sets) + "|")
        for model, find_in in finders(args):
            for turns in range(3 if args.rotated else 1):
                cells = [scores(find_in, dataset, turns) for dataset in sets.values()]
                label = f"{model}, rotated by {90 * turns}" if turns else model
                print(f"| {label} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
