"""The share of labelled words that are read from our line crops, and by RapidOCR on its own."""

import argparse
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset
from keras_textdet.media.recognition import RapidRecogniser

WORD = re.compile(r"[\u3400-\u9fff]|[a-z0-9]+")  # each Chinese character counts as one


def words(texts: Iterable[str]) -> Counter:
    return Counter(WORD.findall(unicodedata.normalize("NFKC", " ".join(texts)).casefold()))


def labelled_words(regions: Iterable) -> Counter:
    return words(region.text for region in regions if not region.ignored)


def ours(threads: int, threshold: float | None) -> Callable:
    detector, recogniser = Detector(threshold=threshold, threads=threads), RapidRecogniser(threads)
    return lambda pixels: detector(pixels).lines().read(pixels, recogniser).texts


def rapidocr(threads: int, detector: str | None = None) -> Callable:
    """Its detector or else a file's, its direction classifier and its recogniser, by default."""
    from rapidocr import RapidOCR

    engine = RapidOCR(
        params={
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "Global.log_level": "critical",
            "Det.model_path": detector,
        }
    )
    return lambda pixels: engine(np.ascontiguousarray(pixels[..., ::-1])).txts or ()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take every nth validation picture")
    parser.add_argument("--rotations", type=int, nargs="+", default=[0], choices=(0, 90, 180, 270))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--threshold", type=float, help="in place of our default")
    parser.add_argument("--no-peer", action="store_true", help="leave RapidOCR out")
    parser.add_argument("--ppocr", help="a ppocr export, to try inside RapidOCR too")
    options = parser.parse_args()
    readers = {"ours": ours(options.threads, options.threshold)}
    if not options.no_peer:
        readers["rapidocr"] = rapidocr(options.threads)
    if options.ppocr:
        readers["rapidocr with our detector"] = rapidocr(options.threads, options.ppocr)
    for read in readers.values():
        read(np.eye(64, dtype=np.uint8)[..., None].repeat(3, 2))

    for folder in options.datasets:
        photos = read_dataset(folder).split()[1].photos[:: options.every]
        for degrees in options.rotations:
            total, right, seconds, cpu_seconds = 0, Counter(), Counter(), Counter()
            for photo in photos:
                pixels = np.ascontiguousarray(np.rot90(photo.pixels(), -degrees // 90))
                labelled = labelled_words(photo.regions)
                total += labelled.total()
                for name, read in readers.items():
                    start, cpu_start = time.perf_counter(), time.process_time()
                    right[name] += (words(read(pixels)) & labelled).total()
                    seconds[name] += time.perf_counter() - start
                    cpu_seconds[name] += time.process_time() - cpu_start
            for name in readers:
                print(
                    f"{folder}, {len(photos)} pictures at {degrees} degrees, {name}: "
                    f"{right[name] / total:.1%} of {total} words; each picture took "
                    f"{seconds[name] / len(photos):.2f} s, {cpu_seconds[name] / len(photos):.2f} s "
                    "of CPU"
                )


if __name__ == "__main__":
    main()
