"""Runs a SavedModel's `maps` signature with TensorFlow."""

from pathlib import Path

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.contract import CONTRACT_FILE, Contract
from keras_textdet.errors import require
from keras_textdet.runtimes.faults import reading
from keras_textdet.runtimes.tiling import size_of

CONTRACT_PATH = Path("assets.extra", CONTRACT_FILE)  # the format's own place for such files


class SavedModelRuntime:
    def __init__(self, path: Path, threads: int) -> None:
        """TensorFlow has one pool of threads for the whole process, so `threads` is not used."""
        with reading(path):
            self.contract = Contract.from_json((path / CONTRACT_PATH).read_bytes())
        require(f"opening {path}", "train", "tensorflow")
        import tensorflow as tf

        with reading(path):
            self._model = tf.saved_model.load(str(path))  # it owns the signature's variables
            self._maps = self._model.signatures["maps"]
        self.size = size_of(self._maps.structured_input_signature[1]["pixels"].shape.as_list())

    def __call__(self, pixels: Pixels) -> Maps:
        return {name: maps.numpy()[0] for name, maps in self._maps(pixels=pixels[None]).items()}
