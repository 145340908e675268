"""Runs a `.tflite` file with LiteRT."""

import io
import warnings
import zipfile
from bisect import bisect
from pathlib import Path

import numpy as np

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.runtimes.contract import CONTRACT_FILE, Contract
from keras_textdet.runtimes.faults import reading
from keras_textdet.runtimes.fixed_size import size_of

with warnings.catch_warnings():
    # On Python 3.10 it announces, at every start, that its later releases will need 3.11.
    warnings.simplefilter("ignore", FutureWarning)
    from ai_edge_litert.interpreter import Interpreter

SIZE_CLASSES = (40_000, 400_000)  # pixels


def read_contract(content: bytes) -> Contract:
    """A zip at the end of the file is TFLite's own way of carrying associated files."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return Contract.from_json(archive.read(CONTRACT_FILE))


class TFLiteRuntime:
    """An interpreter serves one call at a time, so calls that overlap each get their own.

    Moving one between a small and a large shape costs as much as running it, so pictures of very
    different sizes get their own too.
    """

    def __init__(self, path: Path, threads: int) -> None:
        self._content, self._threads = path.read_bytes(), threads
        with reading(path):
            self.contract = read_contract(self._content)
            self._unused = [_Session(self._content, threads)]
        self.size = self._unused[0].size
        self._idle: dict[int, list[_Session]] = {}

    def __call__(self, pixels: Pixels) -> Maps:
        idle = self._idle.setdefault(bisect(SIZE_CLASSES, pixels.size // 3), [])
        try:
            session = (idle or self._unused).pop()
        except IndexError:
            session = _Session(self._content, self._threads)
        maps = session.run(pixels)
        idle.append(session)
        return maps


class _Session:
    def __init__(self, content: bytes, threads: int) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=threads)
        signature = self._interpreter.get_signature_runner()
        pixels = signature.get_input_details()["pixels"]
        self._input, self.size = pixels["index"], size_of(pixels["shape_signature"].tolist())
        self._outputs = signature.get_output_details()
        self._shape: tuple[int, ...] = ()

    def run(self, pixels: Pixels) -> Maps:
        if pixels.shape != self._shape:
            self._interpreter.resize_tensor_input(self._input, (1, *pixels.shape))
            self._interpreter.allocate_tensors()
            self._shape = pixels.shape
        self._interpreter.set_tensor(self._input, pixels[None])
        self._interpreter.invoke()
        maps = {}
        for name, details in self._outputs.items():
            values = self._interpreter.get_tensor(details["index"])[0].astype(np.float32)
            scale, zero_point = details["quantization"]
            if scale:
                values -= zero_point
                values *= scale
            maps[name] = values
        return maps
