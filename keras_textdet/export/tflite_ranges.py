"""Narrower int8 ranges for TFLite's converter, which knows only the extremes of each tensor."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from tensorflow.lite.python import lite

from keras_textdet.arrays import Array, Pixels
from keras_textdet.export.ranges import usual_ranges


@contextmanager
def without_outliers(batches: Iterable[Pixels]) -> Iterator[None]:
    """Steps in between the converter's calibrating and its quantising, if it does them."""
    quantise = lite._mlir_quantize

    def narrowed(calibrated: bytes, *args: Any, **kwargs: Any) -> Any:
        edited = bytearray(calibrated)
        graph = schema.Model.GetRootAs(edited).Subgraphs(0)
        outputs = [graph.Operators(index).Outputs(0) for index in range(graph.OperatorsLength())]
        for index, ends in usual_ranges(_features(calibrated, outputs, batches), -1).items():
            if (stored := graph.Tensors(index).Quantization()) and stored.MinLength():
                stored.MinAsNumpy()[0], stored.MaxAsNumpy()[0] = ends
        return quantise(bytes(edited), *args, **kwargs)

    with patch.object(lite, "_mlir_quantize", narrowed):
        yield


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
