"""Runs a `.tflite` file with LiteRT."""

import io
import warnings
import zipfile
import zlib
from bisect import bisect
from pathlib import Path
from threading import Lock

import cv2
import numpy as np

from keras_textdet.arrays import Array, Maps, Pixels
from keras_textdet.contract import CONTRACT_FILE, Contract
from keras_textdet.runtimes.faults import reading
from keras_textdet.runtimes.tiling import size_of

with warnings.catch_warnings():
    # On Python 3.10 it announces, at every start, that its later releases will need 3.11.
    warnings.simplefilter("ignore", FutureWarning)
    from ai_edge_litert.interpreter import Interpreter

    from keras_textdet.runtimes.signed_input import SIGN_BIT, with_signed_input
    from keras_textdet.runtimes.strips import Strips, in_strips
    from keras_textdet.runtimes.tflite_edits import input_shape

SIZE_CLASSES = (40_000, 250_000)  # pixels
SHAPES_KEPT = 2  # in each class: a video's first pass, and its closer one


def with_contract(model: bytes, contract: Contract) -> bytes:
    """A zip at the end of the file is TFLite's own way of carrying associated files."""
    content = io.BytesIO(model)
    with zipfile.ZipFile(content, "a") as archive:
        entry = zipfile.ZipInfo(CONTRACT_FILE)  # undated, so that equal models give equal files
        archive.writestr(entry, contract.to_json())
        archive.comment = _checksum(model)  # a tool that edits the model writes a zip without it
    return content.getvalue()


def read_contract(content: bytes) -> Contract:
    """Also checks the model's bytes, since damaged weights would run and give wrong boxes."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        model = content[: archive.getinfo(CONTRACT_FILE).header_offset]
        if archive.comment.startswith(b"crc32") and archive.comment != _checksum(model):
            raise ValueError("the model does not match its checksum")
        return Contract.from_json(archive.read(CONTRACT_FILE))


def _checksum(model: bytes) -> bytes:
    return b"crc32 %08x" % zlib.crc32(model)


class TFLiteRuntime:
    """An interpreter serves one call at a time, so calls that overlap each get their own.

    Changing its shape costs as much as running it, so the latest few shapes keep their own too.
    """

    def __init__(self, path: Path, threads: int) -> None:
        content, self._threads = path.read_bytes(), threads
        with reading(path):
            self.contract = read_contract(content)
            self.size = size_of(input_shape(content))
            self._content, self._strips = in_strips(with_signed_input(content))
            self._unused = [self._new()]
        self._idle: dict[int, list[_Session]] = {}  # each from the longest idle
        self._lock = Lock()

    def __call__(self, pixels: Pixels) -> Maps:
        idle = self._idle.setdefault(bisect(SIZE_CLASSES, pixels.size // 3), [])
        with self._lock:
            session = self._take(idle, pixels.shape)
        session = session or self._new()  # slow, so not under the lock
        maps = session.run(pixels)
        idle.append(session)
        return maps

    def _take(self, idle: list["_Session"], shape: tuple[int, ...]) -> "_Session | None":
        shapes = [session.shape for session in idle]
        if shape in shapes:
            return idle.pop(shapes.index(shape))
        if len(idle) >= SHAPES_KEPT:
            return idle.pop(0)
        return self._unused.pop() if self._unused else None

    def _new(self) -> "_Session":
        return _Session(self._content, self._strips, self._threads)


class _Session:
    def __init__(self, content: bytes, strips: Strips | None, threads: int) -> None:
        self._interpreter = Interpreter(model_content=content, num_threads=threads)
        self._input, self._strips = self._interpreter.get_input_details()[0]["index"], strips
        self._outputs = self._interpreter.get_signature_runner().get_output_details()
        self.shape: tuple[int, ...] = ()

    def run(self, pixels: Pixels) -> Maps:
        if pixels.shape != self.shape:
            shape = self._strips.shape(pixels) if self._strips else (1, *pixels.shape)
            self._interpreter.resize_tensor_input(self._input, shape)
            self._interpreter.allocate_tensors()
            self.shape = pixels.shape
        self._fill(self._tensor(self._input), pixels)
        self._interpreter.invoke()
        return {
            name: _in_float(self._tensor(details["index"])[0], *details["quantization"])
            for name, details in self._outputs.items()
        }

    def _fill(self, batch: Array, pixels: Pixels) -> None:
        if self._strips:
            self._strips.fill(batch, pixels)
        else:
            np.bitwise_xor(pixels, SIGN_BIT if batch.dtype == np.int8 else 0, batch.view(np.uint8))

    def _tensor(self, index: int) -> Array:
        """The interpreter's own memory. It refuses to run while anything still refers to it."""
        return self._interpreter.tensor(index)()


def _in_float(values: Array, scale: float, zero_point: int) -> Array:
    if not scale:
        return values.astype(np.float32)
    rows = values.reshape(len(values), -1)  # OpenCV takes one sweep, where NumPy takes three
    floats = cv2.addWeighted(rows, scale, rows, 0, -zero_point * scale, dtype=cv2.CV_32F)
    return floats.reshape(values.shape)
