"""A float ONNX graph in int8, laid out for CPUs or for TensorRT."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_static

from keras_textdet.arrays import Array, Pixels
from keras_textdet.export.ranges import usual_ranges

# TensorRT takes only symmetric ranges and float biases, and fuses best with just the inputs marked.
TENSORRT_INT8: dict[str, Any] = {
    "op_types_to_quantize": ["Conv"],
    "extra_options": {
        "ActivationSymmetric": True,
        "QuantizeBias": False,
        "OpTypesToExcludeOutputQuantization": ["Conv"],
    },
}


def quantised(
    graph: onnx.ModelProto, batches: Sequence[Pixels], for_tensorrt: bool
) -> onnx.ModelProto:
    feeds = ({"pixels": batch} for batch in batches)
    reader: Any = SimpleNamespace(get_next=lambda: next(feeds, None))
    settings = TENSORRT_INT8 if for_tensorrt else _for_cpus(graph, batches)
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        quantize_static(source, result, reader, per_channel=True, **settings)
        return onnx.load(result)


def _for_cpus(graph: onnx.ModelProto, batches: Sequence[Pixels]) -> dict[str, Any]:
    """Unsigned activations let ONNX Runtime fuse each ReLU into an integer convolution.

    On x86 without VNNI, two large weights on two large inputs overflow. Pixels are often that
    large, so the first kernel keeps to 7 bits.
    """
    first = next(node for node in graph.graph.node if node.op_type == "Conv")
    overrides: dict[str, Any] = {first.input[1]: [{"axis": 0, "reduce_range": True}]}
    for name, (least, most) in usual_ranges(_features(graph, batches), 1).items():
        overrides[name] = [{"rmin": np.array(least), "rmax": np.array(most)}]
    options = {"TensorQuantOverrides": overrides}
    return {"activation_type": QuantType.QUInt8, "extra_options": options}


def _features(graph: onnx.ModelProto, batches: Sequence[Pixels]) -> Iterator[tuple[str, Array]]:
    probe = onnx.load_from_string(graph.SerializeToString())
    before_relu = {node.input[0] for node in graph.graph.node if node.op_type == "Relu"}
    makers = (node for node in graph.graph.node if node.op_type in ("Add", "Conv", "Relu"))
    outputs = (node.output[0] for node in makers)
    names = [name for name in outputs if name not in before_relu]
    probe.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    session = onnxruntime.InferenceSession(
        probe.SerializeToString(), None, ["CPUExecutionProvider"]
    )
    for batch in batches:
        yield from zip(names, session.run(names, {"pixels": batch}), strict=True)
