"""A TFLite graph in int8, with our own ranges: the converter knows only a tensor's extremes."""

import copy
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

from keras_textdet.arrays import Array, Pixels
from keras_textdet.contract import Size
from keras_textdet.export.calibration import FULL_RANGE, model_inputs
from keras_textdet.export.ranges import usual_ranges


def quantised(converter: Any, pictures: Sequence[Pixels], size: Size | None) -> schema.ModelT:
    """The converter's model, which takes float pixels, with uint8 pixels in and int8 maps out."""
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    # This only makes a place for each range, and pins the input's scale to 1.
    converter.representative_dataset = lambda: (
        [batch.astype(np.float32)] for batch in model_inputs([FULL_RANGE], size)
    )
    # The debugger is TensorFlow's public way to stop between calibrating and quantising.
    options = tf.lite.experimental.QuantizationDebugOptions(fully_quantize=True)
    with warnings.catch_warnings(action="ignore"):  # that the interpreter inside it is deprecated
        steps = tf.lite.experimental.QuantizationDebugger(
            converter=converter, debug_options=options
        )
    batches = model_inputs((FULL_RANGE, *pictures), size)
    steps.calibrated_model = _with_usual_ranges(steps.calibrated_model, batches)
    model = schema.ModelT.InitFromPackedBuf(steps.get_nondebug_quantized_model(), 0)
    _take_unsigned_pixels(model)
    return model


def _with_usual_ranges(calibrated: bytes, batches: Iterable[Pixels]) -> bytes:
    edited = bytearray(calibrated)
    graph = schema.Model.GetRootAs(edited).Subgraphs(0)
    stored = {index: graph.Tensors(index).Quantization() for index in range(graph.TensorsLength())}
    measured = [index for index, each in stored.items() if each and each.MinLength()]
    for index, ends in usual_ranges(_features(calibrated, measured, batches), -1).items():
        stored[index].MinAsNumpy()[0], stored[index].MaxAsNumpy()[0] = ends
    return bytes(edited)


def _features(
    model: bytes, tensors: list[int], batches: Iterable[Pixels]
) -> Iterator[tuple[int, Array]]:
    with warnings.catch_warnings(action="ignore"):  # that keeping every tensor takes memory
        interpreter = Interpreter(model_content=model, experimental_preserve_all_tensors=True)
    pixels = interpreter.get_input_details()[0]["index"]
    for batch in batches:
        interpreter.resize_tensor_input(pixels, batch.shape)
        interpreter.allocate_tensors()
        interpreter.set_tensor(pixels, batch.astype(np.float32))
        interpreter.invoke()
        yield from ((index, interpreter.get_tensor(index)) for index in tensors)


def _take_unsigned_pixels(model: Any) -> None:
    """Puts a uint8 tensor, and a QUANTIZE, in front of the int8 input."""
    (graph,), (signature,) = model.subgraphs, model.signatureDefs
    pixels = copy.deepcopy(graph.tensors[graph.inputs[0]])
    pixels.type, pixels.quantization.zeroPoint = schema.TensorType.UINT8, [0]
    code, convert = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.QUANTIZE
    convert.opcodeIndex = len(model.operatorCodes)
    convert.inputs, convert.outputs = [len(graph.tensors)], graph.inputs
    graph.inputs, signature.inputs[0].tensorIndex = convert.inputs, len(graph.tensors)
    model.operatorCodes.append(code)
    graph.tensors.append(pixels)
    graph.operators.insert(0, convert)
