"""A SavedModel: `serving_default` gives boxes for encoded pictures, and `maps` is the network."""

import io
from collections.abc import Callable
from pathlib import Path

import tensorflow as tf
from PIL import Image

from keras_textdet.arrays import Pixels
from keras_textdet.contract import Size
from keras_textdet.detections import Detections
from keras_textdet.export.rewrites import for_inference
from keras_textdet.export.serving import serving_function
from keras_textdet.export.signatures import maps_function, save_signatures
from keras_textdet.models import TextModel
from keras_textdet.runtimes.saved_model import CONTRACT_PATH


def export_saved_model(model: TextModel, folder: Path, size: Size | None) -> None:
    """`size` fixes the `maps` signature. The other takes pictures of any size regardless."""
    graph = for_inference(model)
    network = maps_function(graph, None, batch=None)
    save_signatures(
        folder,
        serving_default=serving_function(network, model.contract),
        maps=maps_function(graph, size, batch=None) if size else network,
    )
    (folder / CONTRACT_PATH).parent.mkdir()
    (folder / CONTRACT_PATH).write_text(model.contract.to_json())


def served_detector(folder: Path) -> Callable[[Pixels], Detections]:
    """The boxes that a server would answer with."""
    loaded = tf.saved_model.load(str(folder))

    def detect(pixels: Pixels) -> Detections:
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "bmp")
        answer = loaded.signatures["serving_default"](images=tf.constant([file.getvalue()]))
        return Detections(answer["quads"][0], answer["scores"][0])

    return detect
