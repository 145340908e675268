"""A float ONNX graph in int8, laid out for CPUs or for TensorRT."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_static

from keras_textdet.arrays import Array, Pixels

# Unsigned activations let ONNX Runtime fuse each ReLU into an integer convolution. Weights keep to
# 7 bits, since full ones overflow on x86 processors without VNNI.
CPU_INT8: dict[str, Any] = {"activation_type": QuantType.QUInt8, "reduce_range": True}
# TensorRT takes only symmetric ranges and float biases, and fuses best with just the inputs marked.
TENSORRT_INT8: dict[str, Any] = {
    "op_types_to_quantize": ["Conv"],
    "extra_options": {
        "ActivationSymmetric": True,
        "QuantizeBias": False,
        "OpTypesToExcludeOutputQuantization": ["Conv"],
    },
}
SEVEN_BIT_LEVELS = 64  # on each side of zero


def quantised(
    graph: onnx.ModelProto, batches: Iterator[Pixels], for_tensorrt: bool
) -> onnx.ModelProto:
    if not for_tensorrt:
        _round_kernels(graph)
    feeds = ({"pixels": batch} for batch in batches)
    reader: Any = SimpleNamespace(get_next=lambda: next(feeds, None))
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        settings = TENSORRT_INT8 if for_tensorrt else CPU_INT8
        quantize_static(source, result, reader, per_channel=True, **settings)
        return onnx.load(result)


def in_seven_bits(kernel: Array) -> Array:
    """Rounds each filter, and scales it so that rounding leaves its gain as it was.

    Weights that were stored in 8 bits mostly round outwards, which adds up over a deep network.
    """
    filters = kernel.reshape(len(kernel), -1).astype(np.float64)
    steps = abs(filters).max(1, keepdims=True).clip(1e-30) / SEVEN_BIT_LEVELS
    levels = np.rint(filters / steps)
    steps = (filters**2).sum(1, keepdims=True) / (levels * filters).sum(1, keepdims=True).clip(
        1e-30
    )
    return (levels * steps).reshape(kernel.shape).astype(kernel.dtype)


def _round_kernels(graph: onnx.ModelProto) -> None:
    names = {node.input[1] for node in graph.graph.node if node.op_type == "Conv"}
    for tensor in graph.graph.initializer:
        if tensor.name in names:
            rounded = in_seven_bits(onnx.numpy_helper.to_array(tensor))
            tensor.CopyFrom(onnx.numpy_helper.from_array(rounded, tensor.name))
