"""The little of CUDA that running an engine takes: a stream, and memory on the GPU."""

import weakref
from typing import Any

from keras_textdet.arrays import Array
from keras_textdet.errors import ModelError, NoDeviceError, require


class Gpu:
    """The first GPU. Copies are queued on `stream`, and are done once `wait` returns."""

    def __init__(self) -> None:
        require("running an engine", "tensorrt", "cuda", "cuda.bindings")
        from cuda.bindings import runtime

        self._cuda = runtime
        try:
            self.stream = int(self._call("cudaStreamCreate"))
        except (ModelError, RuntimeError) as error:  # the second: there is no driver to load
            raise NoDeviceError(
                f"no NVIDIA GPU with a working driver was found ({str(error).splitlines()[0]})"
            ) from None
        self._buffers: dict[str, tuple[int, int]] = {}  # by name: the address and the bytes
        weakref.finalize(self, _release, runtime, self.stream, self._buffers)

    def compute_capability(self) -> tuple[int, int]:
        properties = self._call("cudaGetDeviceProperties", 0)
        return properties.major, properties.minor

    def buffer(self, name: str, size: int) -> int:
        """The address of at least `size` bytes. A buffer is reused, and only ever grows."""
        if name in self._buffers and self._buffers[name][1] < size:
            self._call("cudaFree", self._buffers.pop(name)[0])
        if name not in self._buffers:
            self._buffers[name] = int(self._call("cudaMalloc", size)), size
        return self._buffers[name][0]

    def upload(self, name: str, array: Array) -> None:
        kind = self._cuda.cudaMemcpyKind.cudaMemcpyHostToDevice
        self._copy(self.buffer(name, array.nbytes), array.ctypes.data, array.nbytes, kind)

    def download(self, name: str, array: Array) -> None:
        kind = self._cuda.cudaMemcpyKind.cudaMemcpyDeviceToHost
        self._copy(array.ctypes.data, self.buffer(name, array.nbytes), array.nbytes, kind)

    def wait(self) -> None:
        self._call("cudaStreamSynchronize", self.stream)

    def _copy(self, to: int, source: int, size: int, kind: Any) -> None:
        self._call("cudaMemcpyAsync", to, source, size, kind, self.stream)

    def _call(self, function: str, *arguments: Any) -> Any:
        status, *results = getattr(self._cuda, function)(*arguments)
        if status != self._cuda.cudaError_t.cudaSuccess:
            raise ModelError(f"{function} failed: {status.name}")
        return results[0] if results else None


def _release(cuda: Any, stream: int, buffers: dict[str, tuple[int, int]]) -> None:
    for address, _ in buffers.values():
        cuda.cudaFree(address)
    cuda.cudaStreamDestroy(stream)
