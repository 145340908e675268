"""Times keras-textdet beside its peers in one run. `peers.py` says what each needs."""

import argparse
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import peers
from measuring import whole_process

ROUNDS = 3


def compare(loaders: dict, photos: list[Path], threads: int) -> None:
    frames = [decoded(photo) for photo in photos]
    detectors = {name: load(threads) for name, load in loaders.items()}
    seconds: dict[str, list[float]] = {name: [] for name in loaders}
    for _ in range(ROUNDS):  # taking turns spreads any drift of the machine over all
        for name, detect in detectors.items():
            time.sleep(0.5)  # the last one's threads spin for a while after their work
            detect(frames[0])
            for frame in frames:
                start = time.perf_counter()
                detect(frame)
                seconds[name].append(time.perf_counter() - start)

    print("| | Mean ms | Median | 95th percentile | Times ours | Start-up, s | Peak memory, MB |")
    print("|---" * 7 + "|")
    ours = 1000 * statistics.mean(seconds["keras-textdet"])
    for name in loaders:
        start_up, megabytes = whole_process([sys.executable, *sys.argv, "--once", name], 3)
        median, mean = (1000 * f(seconds[name]) for f in (statistics.median, statistics.mean))
        slow = 1000 * statistics.quantiles(seconds[name], n=20)[-1]
        cells = f"{mean:.1f} | {median:.1f} | {slow:.1f} | {mean / ours:.1f} | {start_up:.2f}"
        print(f"| {name} | {cells} | {megabytes:.0f} |")


def decoded(photo: Path):
    import cv2

    return cv2.imread(photo, cv2.IMREAD_COLOR_RGB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of 720p JPEGs")
    parser.add_argument("--pp-ocr", type=Path, help="PP-OCRv6 tiny's det.onnx, to time too")
    parser.add_argument("--ours-in-rapidocr", help="a ppocr export, to time inside RapidOCR")
    parser.add_argument("--model", default="edge")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--once", help=argparse.SUPPRESS)
    args = parser.parse_args()

    ours = partial(peers.keras_textdet, model=args.model)
    loaders = {"keras-textdet": ours, "RapidOCR": peers.rapidocr}
    if args.ours_in_rapidocr:
        loaders["Ours in RapidOCR"] = partial(peers.rapidocr, model=args.ours_in_rapidocr)
    if args.pp_ocr:
        bare = partial(peers.bare_network, model=args.pp_ocr)
        loaders |= {"PP-OCR": bare, "PP-OCR in float32": partial(bare, precision="f32")}
    photos = sorted(args.photos.glob("*.jpg"))[: args.count]
    if args.once:
        loaders[args.once](args.threads)(decoded(photos[0]))
    else:
        compare(loaders, photos, args.threads)


if __name__ == "__main__":
    main()
