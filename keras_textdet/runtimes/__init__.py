"""One small class for each kind of model file: pixels in, maps out."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from keras_textdet import zoo
from keras_textdet.errors import ModelError
from keras_textdet.runtimes.contract import Runtime
from keras_textdet.runtimes.keras_model import KerasRuntime
from keras_textdet.runtimes.tflite import TFLiteRuntime

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


def open_runtime(model: "str | os.PathLike[str] | TextModel", threads: int) -> Runtime:
    """The runtime for a zoo name, a model file or a Keras model."""
    if not isinstance(model, str | os.PathLike):
        if not hasattr(model, "contract"):
            raise ModelError(f"expected a name, a path or one of our models; received {model!r}")
        return KerasRuntime(model)
    path = zoo.CARDS[model].tflite if isinstance(model, str) and model in zoo.CARDS else Path(model)
    if path.suffix.lower() not in (".tflite", ".keras"):
        raise ModelError(
            f"{model}: not a zoo name ({', '.join(zoo.CARDS)}), nor a .tflite or .keras file"
        )
    if not path.is_file():
        raise ModelError(f"{path}: no such file")
    if path.suffix.lower() == ".keras":
        return KerasRuntime(zoo.load_model(path))
    return TFLiteRuntime(path, threads)
