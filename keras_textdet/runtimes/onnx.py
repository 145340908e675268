"""Runs an `.onnx` file with ONNX Runtime, on the CPU."""

from pathlib import Path

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.contract import CONTRACT_FILE, Contract
from keras_textdet.errors import ModelError, require
from keras_textdet.runtimes.faults import reading
from keras_textdet.runtimes.tiling import size_of

ONLY_FATAL = 4  # faults are raised; they need not be logged too
PPOCR_MARK = "keras_textdet_ppocr"  # in the metadata of a file that has no maps of ours


class OnnxRuntime:
    def __init__(self, path: Path, threads: int) -> None:
        require(f"opening {path}", "onnx", "onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, ONLY_FATAL
        options.enable_mem_pattern = False  # it would keep a plan for every size ever seen
        with reading(path):
            self._session = onnxruntime.InferenceSession(
                path.read_bytes(), options, ["CPUExecutionProvider"]
            )
            metadata = self._session.get_modelmeta().custom_metadata_map
            if PPOCR_MARK in metadata:
                raise ModelError("is for PP-OCR's programs; to detect with, export --to onnx")
            self.contract = Contract.from_json(metadata[CONTRACT_FILE])
        self.size = size_of(self._session.get_inputs()[0].shape)
        self._names = [output.name for output in self._session.get_outputs()]

    def __call__(self, pixels: Pixels) -> Maps:
        maps = self._session.run(self._names, {"pixels": pixels[None]})
        return {name: values[0] for name, values in zip(self._names, maps, strict=True)}
