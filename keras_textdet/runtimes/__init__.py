"""One small class for each kind of model file: pixels in, maps out."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from keras_textdet import zoo
from keras_textdet.contract import FileRuntime, Runtime
from keras_textdet.errors import ModelError
from keras_textdet.runtimes import tensorrt
from keras_textdet.runtimes.faults import Guarded
from keras_textdet.runtimes.keras_model import KerasRuntime
from keras_textdet.runtimes.onnx import OnnxRuntime
from keras_textdet.runtimes.saved_model import SavedModelRuntime
from keras_textdet.runtimes.tflite import TFLiteRuntime
from keras_textdet.runtimes.tiling import FixedSize

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

BY_SUFFIX: dict[str, Callable[[Path, int], FileRuntime]] = {
    ".tflite": TFLiteRuntime,
    ".onnx": OnnxRuntime,
    **dict.fromkeys(tensorrt.SUFFIXES, tensorrt.TensorRTRuntime),
}


def open_runtime(model: "str | os.PathLike[str] | TextModel", threads: int) -> Runtime:
    """The runtime for a zoo name, a `.keras` file, an export or a Keras model."""
    if not isinstance(model, str | os.PathLike):
        if not hasattr(model, "contract"):
            raise ModelError(f"expected a name, a path or one of our models; received {model!r}")
        return KerasRuntime(model)
    path = Path(model)
    if isinstance(model, str) and model in zoo.CARDS:
        path = zoo.trained_file(model)
        if path.suffix == ".safetensors":
            return KerasRuntime(zoo.create_model(model))
    if path.suffix.lower() == ".keras":
        return KerasRuntime(zoo.load_model(path))
    runtime = _open_export(path, threads)
    guarded = Guarded(runtime, path)
    return FixedSize(guarded, runtime.size) if runtime.size else guarded


def _open_export(path: Path, threads: int) -> FileRuntime:
    if path.name == "saved_model.pb":
        path = path.parent
    if (path / "saved_model.pb").is_file():
        return SavedModelRuntime(path, threads)
    if inside := sorted(path.glob("*/saved_model.pb")):
        raise ModelError(f"{path}: not a SavedModel, but holds one; name {inside[-1].parent}")
    if path.suffix.lower() not in BY_SUFFIX:
        raise ModelError(
            f"{path}: not a zoo name ({', '.join(zoo.CARDS)}), a SavedModel's folder, "
            "or a .keras, .tflite, .onnx or .engine file"
        )
    if not path.is_file():
        raise ModelError(f"{path}: no such file")
    return BY_SUFFIX[path.suffix.lower()](path, threads)
