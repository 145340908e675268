"""Full-int8 TFLite, with free height and width."""

import io
import json
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from keras_textdet.arrays import Pixels
from keras_textdet.export.rewrites import for_inference
from keras_textdet.inference.tiling import pad_to_multiple
from keras_textdet.models import TextModel
from keras_textdet.runtimes.tflite import CONTRACT_FILE

# Calibrating on black and white pins the input's scale to 1, so pixels go in as they are.
_FULL_RANGE = np.linspace(0, 255, 32 * 32 * 3).astype(np.uint8).reshape(32, 32, 3)


def export_tflite(model: TextModel, path: Path, calibration: Sequence[Pixels]) -> None:
    """`calibration` pictures, which need no labels, set the range of each activation."""
    if not len(calibration):
        raise ValueError("int8 needs calibration pictures; received none")
    graph = for_inference(model)
    with tempfile.TemporaryDirectory() as saved_model:
        archive = keras.export.ExportArchive()
        archive.track(graph)
        pixels = tf.TensorSpec((1, None, None, 3), tf.float32, "pixels")
        archive.add_endpoint("serving_default", lambda x: graph(x, training=False), [pixels])
        archive.write_out(saved_model, verbose=False)

        converter = tf.lite.TFLiteConverter.from_saved_model(saved_model)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type, converter.inference_output_type = tf.uint8, tf.int8
        converter.representative_dataset = lambda: (
            [pad_to_multiple(picture)[None].astype(np.float32)]
            for picture in (_FULL_RANGE, *calibration)
        )
        content = io.BytesIO(converter.convert())
    with zipfile.ZipFile(content, "a") as associated_files:
        entry = zipfile.ZipInfo(CONTRACT_FILE)  # undated, so that equal models give equal files
        associated_files.writestr(entry, json.dumps(asdict(model.contract)))
    path.write_bytes(content.getvalue())
