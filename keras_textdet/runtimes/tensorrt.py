"""Runs an engine with TensorRT 10, TensorRT 11 or TensorRT-RTX."""

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.contract import CONTRACT_FILE, Contract
from keras_textdet.errors import MissingExtraError, ModelError, NoDeviceError, require
from keras_textdet.runtimes.cuda import Gpu
from keras_textdet.runtimes.faults import reading
from keras_textdet.runtimes.tiling import size_of

OLDEST_TENSORRT = 10
SUFFIXES = (".engine", ".plan", ".trt")


def engine_name(contract: Contract) -> str:
    """An engine keeps its name, and so carries the contract while other tools still open it."""
    return f"{CONTRACT_FILE}={contract.to_json()}"


def read_contract(content: bytes) -> Contract:
    """From the bytes, since TensorRT itself tells an engine's name only where there is a GPU."""
    names = re.findall(re.escape(CONTRACT_FILE).encode() + rb"=(\{[ -~]*?\})", content)
    return Contract.from_json(names[0])


def import_tensorrt(purpose: str) -> Any:
    """TensorRT where it is installed, as on a Jetson; or else TensorRT-RTX."""
    if find_spec("tensorrt") is None:
        require(purpose, "tensorrt", "tensorrt_rtx")
        return import_module("tensorrt_rtx")
    trt = import_module("tensorrt")
    if int(trt.__version__.partition(".")[0]) < OLDEST_TENSORRT:
        raise MissingExtraError(
            f"{purpose} needs TensorRT {OLDEST_TENSORRT} or later; upgrade from {trt.__version__}"
        )
    return trt


@cache
def logger(trt: Any) -> Any:
    """TensorRT keeps the first logger that it is given, so there is one, and it lives on."""

    class LastError(trt.ILogger):
        message = "no reason was given"

        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(trt.ILogger.ERROR):
                self.message = " ".join(message.split())

    return LastError()


class TensorRTRuntime:
    """Calls take turns: one already fills the GPU."""

    def __init__(self, path: Path, threads: int) -> None:
        content = path.read_bytes()
        with reading(path):
            self.contract = read_contract(content)
        trt = import_tensorrt(f"opening {path}")
        try:
            self._gpu = Gpu()
        except NoDeviceError as error:
            raise NoDeviceError(f"{path}: {error}; use an ONNX or TFLite export here") from error
        self._library = trt.Runtime(logger(trt))  # it must outlive the engine
        self._engine = self._library.deserialize_cuda_engine(content)
        self._context = self._engine.create_execution_context() if self._engine else None
        if self._context is None:
            raise ModelError(
                f"{path}: cut short, or built for another GPU or TensorRT; "
                f"export it again on this machine ({logger(trt).message})"
            )
        self.size = size_of(tuple(self._engine.get_tensor_shape("pixels")))
        names = map(self._engine.get_tensor_name, range(self._engine.num_io_tensors))
        self._outputs = [name for name in names if name != "pixels"]
        self._logger, self._lock = logger(trt), Lock()

    def __call__(self, pixels: Pixels) -> Maps:
        batch = np.ascontiguousarray(pixels[None])
        context: Any = self._context
        with self._lock:
            self._ensure(context.set_input_shape("pixels", batch.shape))
            maps = {
                name: np.empty(tuple(context.get_tensor_shape(name)), np.float32)
                for name in self._outputs
            }
            for name, array in {"pixels": batch, **maps}.items():
                context.set_tensor_address(name, self._gpu.buffer(name, array.nbytes))
            self._gpu.upload("pixels", batch)
            self._ensure(context.execute_async_v3(self._gpu.stream))
            for name, array in maps.items():
                self._gpu.download(name, array)
            self._gpu.wait()
        return {name: values[0] for name, values in maps.items()}

    def _ensure(self, succeeded: bool) -> None:
        if not succeeded:
            raise ModelError(f"the engine failed: {self._logger.message}")
