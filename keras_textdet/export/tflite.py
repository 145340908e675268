"""TFLite in built-in ops alone: float, float with fp16 weights, or int8 throughout."""

import io
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from keras_textdet.arrays import Pixels
from keras_textdet.contract import CONTRACT_FILE, Size
from keras_textdet.errors import ExportError
from keras_textdet.export.calibration import model_inputs
from keras_textdet.export.settings import Precision

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

# Calibrating on black and white pins the input's scale to 1, so pixels go in as they are.
_FULL_RANGE = np.linspace(0, 255, 32 * 32 * 3).astype(np.uint8).reshape(32, 32, 3)


def export_tflite(
    model: "TextModel",
    path: Path,
    calibration: Sequence[Pixels],
    precision: Precision = "int8",
    size: Size | None = None,
) -> None:
    """Writes the file and no more; `export_model` also checks it."""
    import tensorflow as tf

    from keras_textdet.export.rewrites import for_inference
    from keras_textdet.export.signatures import maps_function, save_signatures
    from keras_textdet.export.tflite_ranges import without_outliers

    is_int8 = precision == "int8"
    if is_int8 and not len(calibration):
        raise ExportError("int8 needs calibration pictures; received none")
    graph = for_inference(model, grey_rim=is_int8)
    # For int8, the converter itself turns a float input into uint8.
    function = maps_function(graph, size, dtype=tf.float32 if is_int8 else tf.uint8)
    with tempfile.TemporaryDirectory() as folder:
        save_signatures(folder, serving_default=function)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        if precision != "fp32":
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if precision == "fp16":
            converter.target_spec.supported_types = [tf.float16]
        if is_int8:
            converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
            converter.inference_input_type, converter.inference_output_type = tf.uint8, tf.int8
            converter.representative_dataset = lambda: (
                [batch.astype(np.float32)]
                for batch in model_inputs((_FULL_RANGE, *calibration), size)
            )
        with without_outliers(model_inputs(calibration, size)):
            content = io.BytesIO(converter.convert())
    with zipfile.ZipFile(content, "a") as associated_files:
        entry = zipfile.ZipInfo(CONTRACT_FILE)  # undated, so that equal models give equal files
        associated_files.writestr(entry, model.contract.to_json())
    path.write_bytes(content.getvalue())
