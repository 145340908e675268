"""ONNX in standard operators alone. Only the first step, from Keras to float, needs TensorFlow."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import onnx
import onnxruntime
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from keras_textdet.arrays import Pixels
from keras_textdet.contract import CONTRACT_FILE, Size
from keras_textdet.errors import ExportError
from keras_textdet.export.onnx_graph import input_sides, input_size, metadata_of, read_graph
from keras_textdet.export.onnx_int8 import quantised
from keras_textdet.export.settings import Precision
from keras_textdet.runtimes.onnx import ONLY_FATAL

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

OPSET = 17
TO_NHWC = 0, 2, 3, 1


def export_onnx(
    source: "TextModel | Path",
    path: Path,
    calibration: Sequence[Pixels],
    precision: Precision,
    size: Size | None,
    *,
    for_tensorrt: bool = False,
) -> None:
    """The precision is written into the graph itself. Pixels stay uint8, and maps float32."""
    graph = _from_file(source, size) if isinstance(source, Path) else _from_keras(source, size)
    metadata = metadata_of(graph) | {"precision": precision}
    with _without_advice():
        if precision == "fp16":
            graph = convert_float_to_float16(graph, keep_io_types=True)
            OnnxModel.graph_topological_sort(graph.graph)  # its casts are appended out of order
        elif precision == "int8":
            graph = quantised(graph, calibration, for_tensorrt)
    onnx.helper.set_model_props(graph, metadata)
    path.write_bytes(graph.SerializeToString())


def _from_keras(model: "TextModel", size: Size | None) -> onnx.ModelProto:
    import tf2onnx

    from keras_textdet.export.rewrites import for_inference
    from keras_textdet.export.signatures import maps_function

    function = maps_function(for_inference(model), size, batch=None)
    # Left to tf2onnx, a map of one channel is transposed by reshapes, which can leave a fifth axis.
    outputs = [tensor.name for tensor in function.get_concrete_function().outputs]
    converted, _ = tf2onnx.convert.from_function(
        function, function.input_signature, opset=OPSET, outputs_as_nchw=outputs
    )
    _put_channels_last(converted.graph)
    graph = _simplified(converted)
    _name_sides(graph)
    metadata = {CONTRACT_FILE: model.contract.to_json(), "precision": "fp32"}
    onnx.helper.set_model_props(graph, metadata)
    return graph


def _from_file(path: Path, size: Size | None) -> onnx.ModelProto:
    """One of our own float files, so that a device without TensorFlow can finish the job."""
    graph = read_graph(path)
    precision = metadata_of(graph)["precision"]
    if precision != "fp32":
        raise ExportError(f"{path}: is already {precision}; start from an fp32 ONNX file")
    if size and input_size(graph) not in (None, size):
        raise ExportError(f"{path}: has another fixed size; start from a file with free sides")
    if size:
        _, height, width, _ = input_sides(graph)
        width.dim_value, height.dim_value = size
    return graph


def _put_channels_last(graph: onnx.GraphProto) -> None:
    renamed = {output.name: f"{output.name}_nchw" for output in graph.output}
    for node in graph.node:
        for names in (node.input, node.output):
            names[:] = [renamed.get(name, name) for name in names]
    for output in graph.output:
        graph.node.append(
            onnx.helper.make_node("Transpose", [renamed[output.name]], [output.name], perm=TO_NHWC)
        )
        sides = output.type.tensor_type.shape.dim
        sides.append(sides.pop(1))


def _simplified(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Folds constants, padding and batch normalisation, with rewrites that suit any runtime."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = ONLY_FATAL
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "simple.onnx"))
        onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
        graph = onnx.load(options.optimized_model_filepath)
    graph.ClearField("opset_import")
    graph.opset_import.add(version=OPSET)
    return graph


def _name_sides(graph: onnx.ModelProto) -> None:
    graph.graph.ClearField("value_info")  # it repeats the converter's own names
    named = [(graph.graph.input[0], ("batch", "height", "width"))]
    named += [(output, ("batch", "rows", "columns")) for output in graph.graph.output]
    for tensor, names in named:
        for side, name in zip(tensor.type.tensor_type.shape.dim[:3], names, strict=True):
            if not side.dim_value:
                side.dim_param = name


@contextmanager
def _without_advice() -> Iterator[None]:
    """The converters advise steps that are already taken, and list every weight that they round."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(disabled)
