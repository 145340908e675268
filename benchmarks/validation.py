"""Scores models on the five validation sets: F by IoU, and by coverage."""

import argparse
import tempfile
from pathlib import Path

from keras_textdet import Detector
from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.evaluation import predict, score
from keras_textdet.training.scenes import Fonts, SceneGenerator, write_scenes

SYNTHETIC_SEED = 2015


def synthetic(folder: Path, count: int, document_share: float) -> Dataset:
    """In fonts that training never sees, on backgrounds that need no data set."""
    generator = SceneGenerator(document_share=document_share, fonts=Fonts(held_out=True))
    write_scenes((generator(SYNTHETIC_SEED, index) for index in range(count)), folder)
    return read_dataset(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["edge"])
    parser.add_argument("--icdar", required=True, help="ICDAR 2015's training half")
    parser.add_argument("--total-text", required=True, help="Total-Text's training photos")
    parser.add_argument("--td500", required=True, help="MSRA-TD500's training half")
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
            detector, cells = Detector(model), []
            for dataset in sets.values():
                found = list(predict(detector, dataset))
                by_iou, by_coverage = (score(dataset, found, name) for name in ("iou", "coverage"))
                cells.append(f"{by_iou.f:.3f} / {by_coverage.f:.3f}")
            print(f"| {model} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
