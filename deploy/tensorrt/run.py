"""Builds an engine for this machine's GPU, runs it on a picture and times it. Needs no TensorFlow.

Make the graph anywhere, with: textdet export edge --to tensorrt --precision fp16 --out edge.onnx
"""

import argparse
import statistics
import sys
import timeit
from pathlib import Path

from keras_textdet import Detector, TextDetError, read_pages
from keras_textdet.export import export_model
from keras_textdet.export.onnx_graph import metadata_of, read_graph
from keras_textdet.export.staging import staged
from keras_textdet.export.tensorrt import export_engine


def build(graph: Path, precision: str | None, calibrate: Path | None) -> Path:
    """A graph that already has its precision is built as it is, without ONNX Runtime."""
    stored = metadata_of(read_graph(graph))["precision"]
    precision = precision or ("fp16" if stored == "fp32" else stored)
    engine = graph.with_suffix(f".{precision}.engine")
    if precision == stored:
        with staged(engine, is_folder=False) as path:
            export_engine(graph, path)
    else:
        print(export_model(graph, engine, to="tensorrt", precision=precision, calibrate=calibrate))
    return engine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("onnx", type=Path, help="an export; the engine is written beside it")
    parser.add_argument("picture", type=Path)
    parser.add_argument(
        "--precision", choices=["fp32", "fp16", "int8"], help="for an fp32 file; by default fp16"
    )
    parser.add_argument("--calibrate", type=Path, help="for int8: a folder of pictures")
    args = parser.parse_args()
    try:
        picture = next(read_pages(args.picture))
        detector = Detector(build(args.onnx, args.precision, args.calibrate))
    except (TextDetError, OSError) as error:
        sys.exit(str(error))
    seconds = timeit.repeat(lambda: detector(picture), repeat=50, number=1)
    print(f"{len(detector(picture))} boxes in {1000 * statistics.median(seconds):.1f} ms")


if __name__ == "__main__":
    main()
