"""Writing models for other runtimes. TensorFlow is loaded only when a Keras model is converted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from keras_textdet.export.check import Agreement
    from keras_textdet.export.exporter import Report, export_model
    from keras_textdet.export.tflite import export_tflite

__all__ = ["Agreement", "Report", "export_model", "export_tflite"]


def __getattr__(name: str) -> Any:
    """On demand, since every command reads `settings`. The exporter uses all of these names."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("keras_textdet.export.exporter"), name)
