"""ONNX in standard operators alone. Only the first step, from Keras to float, needs TensorFlow."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from unittest.mock import patch

import onnx
import onnxruntime
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from keras_textdet.arrays import Pixels
from keras_textdet.contract import CONTRACT_FILE, Size
from keras_textdet.errors import ExportError
from keras_textdet.export.calibration import model_inputs
from keras_textdet.export.onnx_int8 import quantised
from keras_textdet.export.settings import Precision
from keras_textdet.runtimes.onnx import ONLY_FATAL
from keras_textdet.runtimes.tiling import size_of

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

OPSET = 17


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
    metadata = _metadata(graph) | {"precision": precision}
    with _without_advice():
        if precision == "fp16":
            graph = convert_float_to_float16(graph, keep_io_types=True)
            OnnxModel.graph_topological_sort(graph.graph)  # its casts are appended out of order
        elif precision == "int8":
            batches = list(model_inputs(calibration, _input_size(graph)))
            graph = quantised(graph, batches, for_tensorrt)
    onnx.helper.set_model_props(graph, metadata)
    path.write_bytes(graph.SerializeToString())


def _from_keras(model: "TextModel", size: Size | None) -> onnx.ModelProto:
    import tf2onnx
    from tf2onnx.optimizer import _optimizers

    from keras_textdet.export.rewrites import for_inference
    from keras_textdet.export.signatures import maps_function

    function = maps_function(for_inference(model), size)
    with patch.dict(_optimizers):
        # It reshapes a map of one channel by way of a fifth axis, which has been left in a file.
        del _optimizers["reshape_optimizer"]
        converted, _ = tf2onnx.convert.from_function(
            function, function.input_signature, opset=OPSET
        )
    graph = _simplified(converted)
    _name_sides(graph)
    metadata = {CONTRACT_FILE: model.contract.to_json(), "precision": "fp32"}
    onnx.helper.set_model_props(graph, metadata)
    return graph


def _from_file(path: Path, size: Size | None) -> onnx.ModelProto:
    """One of our own float files, so that a device without TensorFlow can finish the job."""
    graph = onnx.load_from_string(path.read_bytes())
    precision = _metadata(graph)["precision"]
    if precision != "fp32":
        raise ExportError(f"{path}: is already {precision}; start from an fp32 ONNX file")
    if size and _input_size(graph) not in (None, size):
        raise ExportError(f"{path}: has another fixed size; start from a file with free sides")
    if size:
        _, height, width, _ = graph.graph.input[0].type.tensor_type.shape.dim
        width.dim_value, height.dim_value = size
    return graph


def _input_size(graph: onnx.ModelProto) -> Size | None:
    return size_of([side.dim_value for side in graph.graph.input[0].type.tensor_type.shape.dim])


def _metadata(graph: onnx.ModelProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in graph.metadata_props}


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
    named = [(graph.graph.input[0], ("height", "width"))]
    named += [(output, ("rows", "columns")) for output in graph.graph.output]
    for tensor, names in named:
        for side, name in zip(tensor.type.tensor_type.shape.dim[1:3], names, strict=True):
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
