"""From a model to a checked export."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from keras_textdet.arrays import Pixels
from keras_textdet.contract import Runtime, Size
from keras_textdet.detector import Detector, default_threads
from keras_textdet.errors import (
    ExportError,
    ModelError,
    NoDeviceError,
    TextDetError,
)
from keras_textdet.export.calibration import Pictures, calibration_pictures
from keras_textdet.export.check import SIZES, Agreement, check_maps, check_served, signs
from keras_textdet.export.settings import THROUGH_ONNX, Precision, Target, rounded_up, validate
from keras_textdet.export.source import open_source
from keras_textdet.export.staging import staged
from keras_textdet.export.tensorrt import export_engine
from keras_textdet.export.tflite import export_tflite
from keras_textdet.runtimes import open_runtime
from keras_textdet.runtimes.tiling import FixedSize

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


@dataclass(frozen=True)
class Report:
    """An engine that could not be run has `not_run`; `agreements` are then its ONNX graph's."""

    path: Path
    precision: Precision
    size: Size | None
    megabytes: float
    agreements: list[Agreement]
    not_run: str | None = None

    def __str__(self) -> str:
        size = "input {}x{}".format(*self.size) if self.size else "any size"
        lines = [f"{self.path}: {self.precision}, {size}, {self.megabytes:.1f} MB"]
        if self.not_run:
            lines += [f"Built but not run: {self.not_run}.", "Its ONNX graph, against the model:"]
        else:
            lines += ["Reloaded and run, against the model:"]
        return "\n".join(lines + [f"  {agreement}" for agreement in self.agreements])


def export_model(
    model: "str | os.PathLike[str] | TextModel",
    out: str | os.PathLike[str],
    *,
    to: Target,
    precision: Precision = "fp32",
    calibrate: Pictures | None = None,
    size: Size | None = None,
) -> Report:
    """Converts a model, reloads the result and compares their boxes. A bad export is not kept.

    Args:
        model: A zoo name, a `.keras` file or a Keras model. For a target that goes through ONNX
            it may also be an fp32 `.onnx` export, and then TensorFlow is not needed.
        out: The file, or a SavedModel's folder. What is there stays until the check has passed.
        to: "tflite", "onnx", "savedmodel", "ppocr" or "tensorrt". The last, with an `.onnx` file as
            `out`, writes the graph from which another machine can build the engine.
        precision: "fp32", "fp16" or "int8". A SavedModel is fp32.
        calibrate: For int8: a folder, a picture or several, like those that the model will see.
        size: The input's width and height, which are rounded up to a multiple of 32. By default
            they are free.
    """
    out = Path(out)
    validate(out, to, precision, calibrate is not None)
    size = None if size is None else rounded_up(size)
    source = open_source(model, to, out)
    reference = open_runtime(source, default_threads())
    if size is None and isinstance(reference, FixedSize):
        size = reference.size
    if size and to == "ppocr":
        raise ExportError("PP-OCR chooses each picture's size, so a ppocr file cannot have one")
    pictures = [] if calibrate is None else calibration_pictures(calibrate, reference.contract)

    with staged(out, is_folder=to == "savedmodel") as path, _faults_in_one_line(to):
        _write(source, path, to, precision, pictures, size)
        exported, not_run = _reopen(path)
        padded = FixedSize(reference, size) if size else reference
        agreements = check_maps(padded, exported, precision, pictures)
        if to == "savedmodel":
            from keras_textdet.export.saved_model import served_detector

            agreements += check_served(Detector(source), served_detector(path))
        if to == "ppocr":
            from keras_textdet.export.ppocr import rewrite_for_ppocr

            rewrite_for_ppocr(path, signs(SIZES[0]))
        files = path.rglob("*") if path.is_dir() else [path]
        megabytes = sum(file.stat().st_size for file in files if file.is_file()) / 1e6
    return Report(out, precision, size, megabytes, agreements, not_run)


def _write(
    source: "TextModel | Path",
    path: Path,
    to: Target,
    precision: Precision,
    pictures: Sequence[Pixels],
    size: Size | None,
) -> None:
    if isinstance(source, Path) or to in THROUGH_ONNX:
        from keras_textdet.export.onnx import export_onnx

        graph = path if path.suffix.lower() == ".onnx" else path.with_suffix(".onnx")
        export_onnx(source, graph, pictures, precision, size, for_tensorrt=to == "tensorrt")
        if graph != path:
            export_engine(graph, path)
    elif to == "tflite":
        export_tflite(source, path, pictures, precision, size)
    else:
        from keras_textdet.export.saved_model import export_saved_model

        export_saved_model(source, path, size)


@contextmanager
def _faults_in_one_line(to: Target) -> Iterator[None]:
    """Each converter and runtime has faults of its own, often pages long."""
    try:
        yield
    except (TextDetError, OSError):
        raise
    except Exception as error:
        lines = str(error).strip().splitlines() or [type(error).__name__]
        gist = next((line for line in lines if "error:" in line.lower()), lines[0])
        raise ExportError(f"the model does not convert to {to}: {gist.strip()[:300]}") from error


def _reopen(path: Path) -> tuple[Runtime, str | None]:
    """The export. For an engine that cannot run here, the graph it was built from, and why."""
    try:
        return open_runtime(path, default_threads()), None
    except NoDeviceError as error:
        return open_runtime(path.with_suffix(".onnx"), default_threads()), str(error.__cause__)
    except ModelError as error:
        reason = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ExportError(f"the export does not open, and was not kept: {reason}") from error
