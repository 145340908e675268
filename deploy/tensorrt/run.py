"""Builds an engine for this machine's GPU, runs it on a picture and times it. Needs no TensorFlow.

Make the ONNX file anywhere, with: textdet export edge --to onnx --out edge.onnx
"""

import argparse
import statistics
import sys
import timeit
from pathlib import Path

from keras_textdet import Detector, TextDetError, read_pages
from keras_textdet.export import export_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("onnx", type=Path, help="an fp32 export; the engine is written beside it")
    parser.add_argument("picture", type=Path)
    parser.add_argument("--precision", choices=["fp32", "fp16", "int8"], default="fp16")
    parser.add_argument("--calibrate", type=Path, help="for int8: a folder of pictures")
    args = parser.parse_args()

    engine = args.onnx.with_suffix(f".{args.precision}.engine")
    settings = {"precision": args.precision, "calibrate": args.calibrate}
    try:
        picture = next(read_pages(args.picture))
        print(export_model(args.onnx, engine, to="tensorrt", **settings))
        detector = Detector(engine)
    except (TextDetError, OSError) as error:
        sys.exit(str(error))
    seconds = timeit.repeat(lambda: detector(picture), repeat=50, number=1)
    print(f"{len(detector(picture))} boxes in {1000 * statistics.median(seconds):.1f} ms")


if __name__ == "__main__":
    main()
