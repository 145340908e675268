"""Times keras-textdet beside RapidOCR in one run. Needs `pip install rapidocr onnxruntime`."""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

from measuring import whole_process

PEERS = ("keras-textdet", "RapidOCR")
ROUNDS = 3


def load(name: str, threads: int) -> Callable:
    """A function from decoded pixels to boxes. Imports are here so that each is timed alone."""
    if name == "keras-textdet":
        from keras_textdet import Detector

        return Detector(threads=threads)
    from rapidocr import RapidOCR

    settings = {
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
        "Global.log_level": "error",
    }
    engine = RapidOCR(params=settings)
    return lambda pixels: engine(pixels, use_det=True, use_cls=False, use_rec=False)


def compare(photos: list[Path], threads: int) -> None:
    import cv2

    from keras_textdet.media.pictures import read_picture

    rgb = [read_picture(photo) for photo in photos]
    frames = {"keras-textdet": rgb, "RapidOCR": [cv2.cvtColor(p, cv2.COLOR_RGB2BGR) for p in rgb]}
    detectors = {name: load(name, threads) for name in PEERS}
    seconds: dict[str, list[float]] = {name: [] for name in PEERS}
    for _ in range(ROUNDS):  # taking turns spreads any drift of the machine over both
        for name, detect in detectors.items():
            time.sleep(0.5)  # the other's threads spin for a while after their work
            detect(frames[name][0])
            for frame in frames[name]:
                start = time.perf_counter()
                detect(frame)
                seconds[name].append(time.perf_counter() - start)

    print(
        "| | Median ms | Mean ms | Start to first boxes, s | Peak memory, MB |\n" + "|---" * 5 + "|"
    )
    for name in PEERS:
        command = [sys.executable, __file__, photos[0], "--once", name, "--threads", threads]
        start_up, megabytes = whole_process(command)
        median, mean = (1000 * f(seconds[name]) for f in (statistics.median, statistics.mean))
        print(f"| {name} | {median:.1f} | {mean:.1f} | {start_up:.2f} | {megabytes:.0f} |")
    ours, theirs = (statistics.median(seconds[name]) for name in PEERS)
    print(f"\n{theirs / ours:.1f} times faster, over {len(photos)} photos on {threads} threads")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of 720p JPEGs")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--once", choices=PEERS, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.once:
        load(args.once, args.threads)(args.photos)
    else:
        compare(sorted(args.photos.glob("*.jpg"))[: args.count], args.threads)


if __name__ == "__main__":
    main()
