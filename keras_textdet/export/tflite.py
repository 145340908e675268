"""TFLite in built-in ops alone: float, float with fp16 weights, or int8 throughout."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_textdet.arrays import Pixels
from keras_textdet.contract import Size
from keras_textdet.errors import ExportError
from keras_textdet.export.settings import Precision
from keras_textdet.runtimes.tflite import with_contract

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


def export_tflite(
    model: "TextModel",
    path: Path,
    calibration: Sequence[Pixels],
    precision: Precision = "int8",
    size: Size | None = None,
) -> None:
    """Writes the file and no more; `export_model` also checks it."""
    import flatbuffers
    import tensorflow as tf
    from ai_edge_litert import schema_py_generated as schema

    from keras_textdet.export.rewrites import for_inference
    from keras_textdet.export.signatures import maps_function, save_signatures
    from keras_textdet.export.tflite_int8 import quantised

    is_int8 = precision == "int8"
    if is_int8 and not len(calibration):
        raise ExportError("int8 needs calibration pictures; received none")
    graph = for_inference(model, grey_rim=is_int8)
    function = maps_function(graph, size, dtype=tf.float32 if is_int8 else tf.uint8)
    with tempfile.TemporaryDirectory() as folder:
        save_signatures(folder, serving_default=function)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if precision == "fp16":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
            converter.target_spec.supported_types = [tf.float16]
        if is_int8:
            converted = quantised(converter, calibration, size)
        else:
            converted = schema.ModelT.InitFromPackedBuf(converter.convert(), 0)
    _name_tensors(converted)
    builder = flatbuffers.Builder()
    builder.Finish(converted.Pack(builder), b"TFL3")
    path.write_bytes(with_contract(bytes(builder.Output()), model.contract))


def _name_tensors(model: Any) -> None:
    """The converter gives our names to the signature alone, which many runtimes cannot read."""
    (graph,), (signature,) = model.subgraphs, model.signatureDefs
    for entry in (*signature.inputs, *signature.outputs):
        graph.tensors[entry.tensorIndex].name = entry.name
