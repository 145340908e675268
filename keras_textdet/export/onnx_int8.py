"""A float ONNX graph in int8, laid out for CPUs or for TensorRT."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import QuantType, quantize_static

from keras_textdet.arrays import Array, Pixels
from keras_textdet.export.calibration import FULL_RANGE, model_inputs
from keras_textdet.export.onnx_graph import input_size
from keras_textdet.export.ranges import usual_ranges

FLOAT = onnx.TensorProto.FLOAT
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
    graph: onnx.ModelProto, pictures: Sequence[Pixels], for_tensorrt: bool
) -> onnx.ModelProto:
    settings, size = TENSORRT_INT8, input_size(graph)
    if not for_tensorrt:
        settings = _for_cpus(graph, model_inputs((FULL_RANGE, *pictures), size))
        pictures = [FULL_RANGE]  # the settings replace every range that the quantiser measures
    feeds = ({"pixels": batch} for batch in model_inputs(pictures, size))
    reader: Any = SimpleNamespace(get_next=lambda: next(feeds, None))
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        quantize_static(source, result, reader, per_channel=True, **settings)
        return onnx.load(result)


def _for_cpus(graph: onnx.ModelProto, batches: Iterable[Pixels]) -> dict[str, Any]:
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


def _features(graph: onnx.ModelProto, batches: Iterable[Pixels]) -> Iterator[tuple[str, Array]]:
    probe = onnx.load_from_string(graph.SerializeToString())
    before_relu = {node.input[0] for node in graph.graph.node if node.op_type == "Relu"}
    typed = onnx.shape_inference.infer_shapes(graph).graph
    tensors = (*typed.value_info, *typed.output)
    floats = {each.name for each in tensors if each.type.tensor_type.elem_type == FLOAT}
    made = {name for node in graph.graph.node for name in node.output}
    names = sorted(floats & made - before_relu)
    probe.graph.ClearField("output")
    probe.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    session = onnxruntime.InferenceSession(
        probe.SerializeToString(), None, ["CPUExecutionProvider"]
    )
    for batch in batches:
        yield from zip(names, session.run(names, {"pixels": batch}), strict=True)
