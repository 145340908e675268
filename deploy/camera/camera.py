"""Watches a camera or a stream, and prints a line of JSON for each frame. Copy it and edit it."""

import argparse
import json
import sys

from keras_textdet import Detector, TextDetError


def watch(detector: Detector, source: str) -> None:
    """A live source gives its newest frame each time, so a slow device never falls behind."""
    for frame, found in detector.stream(int(source) if source.isdecimal() else source):
        record = {"frame": frame.index, "time": round(frame.time, 3), "boxes": found.to_json()}
        print(json.dumps(record), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a camera's number, a stream's URL or a video")
    parser.add_argument("--model", default="edge", help="by default, the int8 file that ships")
    parser.add_argument(
        "--max-side", type=int, default=1280, help="less is faster, but misses small text"
    )
    args = parser.parse_args()
    try:
        # With a `max_side` there is one pass, so every frame takes the same time.
        watch(Detector(args.model, max_side=args.max_side), args.source)
    except TextDetError as error:
        sys.exit(str(error))
    except (KeyboardInterrupt, BrokenPipeError):
        pass


if __name__ == "__main__":
    main()
