"""What an export may be asked to be."""

from pathlib import Path
from typing import Literal, get_args

import numpy as np

from keras_textdet.contract import SIDE_MULTIPLE, Size
from keras_textdet.errors import ExportError, OutputError
from keras_textdet.runtimes import BY_SUFFIX, tensorrt

Target = Literal["tflite", "onnx", "savedmodel", "tensorrt", "ppocr"]
Precision = Literal["fp32", "fp16", "int8"]
SIDES = range(SIDE_MULTIPLE, 4097)
THROUGH_ONNX = "onnx", "tensorrt", "ppocr"
# For TensorRT, an .onnx file is the graph from which another machine is to build the engine.
SUFFIXES = {
    "tflite": (".tflite",),
    "onnx": (".onnx",),
    "ppocr": (".onnx",),
    "tensorrt": (*tensorrt.SUFFIXES, ".onnx"),
}


def validate(out: Path, to: Target, precision: Precision, has_pictures: bool) -> None:
    for name, value, kind in (("to", to, Target), ("precision", precision, Precision)):
        if value not in get_args(kind):
            raise ExportError(f"{name} must be one of {get_args(kind)}; received {value!r}")
    if to == "savedmodel" and precision != "fp32":
        raise ExportError(f"a SavedModel is fp32; for {precision}, export to another target")
    if precision == "int8" and not has_pictures:
        raise ExportError("int8 needs --calibrate: some pictures like those the model will see")
    if precision != "int8" and has_pictures:
        raise ExportError(f"only int8 is calibrated, not {precision}; add --precision int8")
    # Models are opened by their suffix.
    suffix = out.suffix.lower()
    if to in SUFFIXES and suffix not in SUFFIXES[to]:
        raise OutputError(f"{out}: name a file that ends in {' or '.join(SUFFIXES[to])}")
    if to == "savedmodel" and suffix in (".keras", *BY_SUFFIX):
        raise OutputError(f"{out}: a SavedModel is a folder; name one without {suffix}")


def rounded_up(size: Size) -> Size:
    if np.shape(size) != (2,) or not all(side in SIDES for side in size):
        raise ExportError(
            f"size must be a width and a height from {SIDES[0]} to {SIDES[-1]}; received {size!r}"
        )
    width, height = (int(side + -side % SIDE_MULTIPLE) for side in size)
    return width, height
