"""Writing models for other runtimes. Needs TensorFlow."""

from keras_textdet.export.tflite import export_tflite

__all__ = ["export_tflite"]
