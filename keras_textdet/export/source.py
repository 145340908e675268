"""The model that an export starts from."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from keras_textdet import zoo
from keras_textdet.errors import ExportError, ModelError, OutputError, require
from keras_textdet.export.settings import THROUGH_ONNX, Target
from keras_textdet.runtimes import open_runtime, tensorrt

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


def open_source(
    model: "str | os.PathLike[str] | TextModel", to: Target, out: Path
) -> "TextModel | Path":
    """A float32 Keras model, or an ONNX file's path. Missing extras are found before any work."""
    purpose, through_onnx = f"exporting to {to}", to in THROUGH_ONNX
    if out.suffix.lower() in tensorrt.SUFFIXES:
        tensorrt.import_tensorrt(purpose)
    if through_onnx:
        require(purpose, "tensorrt" if to == "tensorrt" else "onnx", "onnx", "onnxruntime")
    if not isinstance(model, str | os.PathLike):
        open_runtime(model, 1)  # refuses what is not one of our models
    elif through_onnx and Path(model).suffix.lower() == ".onnx":
        if Path(model).resolve() == out.resolve():
            raise OutputError(f"{out}: is the model itself; name another file")
        return Path(model)
    elif model not in zoo.CARDS and Path(model).suffix.lower() != ".keras":
        raise ModelError(
            f"{model}: cannot be exported to {to}; give a zoo name ({', '.join(zoo.CARDS)}), "
            f"{'an fp32 .onnx export, ' * through_onnx}or a .keras file"
        )
    elif model not in zoo.CARDS:
        zoo.check_keras_file(model)
    if through_onnx:
        require(purpose, "onnx", "keras", "tensorflow", "tf2onnx")
    require(purpose, "train", "keras", "tensorflow")
    return _in_keras(model, to)


def _in_keras(model: "str | os.PathLike[str] | TextModel", to: Target) -> "TextModel":
    import keras

    from keras_textdet.export.rewrites import in_float32
    from keras_textdet.layers.nesting import named_layers

    if keras.backend.backend() != "tensorflow":
        raise ExportError(
            "exporting needs Keras's TensorFlow backend: save the model as a .keras file, "
            "and export that with KERAS_BACKEND=tensorflow"
        )
    if isinstance(model, str) and model in zoo.CARDS:
        model = zoo.create_model(model)
    elif isinstance(model, str | os.PathLike):
        model = zoo.load_model(model)
    for name, layer in named_layers(model).items():
        if getattr(layer, "learned", False) and to != "savedmodel":
            raise ExportError(f"the layer {name} loops, so the model exports only to savedmodel")
    return in_float32(model)
