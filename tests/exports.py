"""Exports that are made once for all the tests, and small models to make them from."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from pictures import SIGN_WORDS, written

from keras_textdet import Detector, create_model, models
from keras_textdet.contract import Contract
from keras_textdet.export import export_model
from keras_textdet.heads import ribbon
from keras_textdet.layers import conv_norm, normalised_pixels

FOLDER = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, FOLDER)
SUFFIXES = {"tflite": ".tflite", "onnx": ".onnx", "savedmodel": "", "tensorrt": ".engine"}
SIGN = np.asarray(written((480, 320), SIGN_WORDS)[0])
CALIBRATION = [SIGN, Path(__file__).parents[1] / "docs/images/sample.jpg"]


def tiny_backbone():
    pixels = keras.Input((None, None, 3), name="pixels")
    pyramid = [normalised_pixels(pixels)]
    for level in range(4):
        pyramid.append(conv_norm(pyramid[-1], 4, 3, 2, name=f"level_{level}"))
    return keras.Model(pixels, pyramid[1:])


def bars():
    """A ribbon model whose maps are known: dark cells are the core of text 30 pixels high."""
    pixels = keras.Input((None, None, 3), name="pixels")

    def constant(name, channels):
        is_score = name.endswith("score")
        weight, bias = (-0.002, 12.0) if is_score else (1e-7, np.log(15) * ("distances" in name))
        fills = {
            "kernel_initializer": keras.initializers.Constant(weight),
            "bias_initializer": keras.initializers.Constant(float(bias)),
        }
        activation = "sigmoid" if is_score else None
        return layers.Conv2D(channels, 4, 4, activation=activation, name=name, **fills)(pixels)

    maps = {name: constant(name, count) for name, count in ({"score": 1} | ribbon.CHANNELS).items()}
    return models.TextModel(pixels, maps, Contract("ribbon", 4))


BUILDERS = {
    "edge": lambda: create_model("edge"),
    "afctpn": lambda: models.afctpn(tiny_backbone(), 2, widths=(4, 4, 4, 4), upright=True),
    "frb": lambda: models.frb(2, head="quad"),
    "ribbon": lambda: models.edge(tiny_backbone(), (4, 4, 4), head="ribbon"),
    "bars": bars,
}


@cache
def model_named(name):
    keras.utils.set_random_seed(0)
    return BUILDERS[name]()


def exported(name, to, precision="fp32", size=None):
    """The report of an export. Whatever can start from the float ONNX file does."""
    return _exported(name, to, precision, size)


@cache
def _exported(name, to, precision, size):
    follows_onnx = to == "tensorrt" or (to == "onnx" and (precision != "fp32" or size))
    source = exported(name, "onnx").path if follows_onnx else model_named(name)
    out = FOLDER / f"{name}-{to}-{precision}-{size and size[0]}{SUFFIXES[to]}"
    pictures = CALIBRATION if precision == "int8" else None
    return export_model(source, out, to=to, precision=precision, calibrate=pictures, size=size)


@cache
def saved_model_detector(name):
    return Detector(exported(name, "savedmodel").path)


def serving_signature(name):
    """Loading is slow, so this is the detector's copy."""
    return saved_model_detector(name)._runtime.runtime._model.signatures["serving_default"]


def serve(name, files):
    answer = serving_signature(name)(images=tf.constant(files, tf.string))
    return {key: values.numpy() for key, values in answer.items()}


def random_pixels(*shape):
    return np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
