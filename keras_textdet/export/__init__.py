"""Writing models for other runtimes. TensorFlow is loaded only when a Keras model is converted."""

from keras_textdet.export.check import Agreement
from keras_textdet.export.exporter import Report, export_model
from keras_textdet.export.tflite import export_tflite

__all__ = ["Agreement", "Report", "export_model", "export_tflite"]
