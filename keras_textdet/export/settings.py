"""What an export is asked to be."""

from typing import Literal

Target = Literal["tflite", "onnx", "savedmodel", "tensorrt"]
Precision = Literal["fp32", "fp16", "int8"]
