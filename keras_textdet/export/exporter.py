"""From a model to a checked export."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import numpy as np

from keras_textdet import zoo
from keras_textdet.arrays import Pixels
from keras_textdet.detector import default_threads
from keras_textdet.errors import (
    ExportError,
    ModelError,
    NoDeviceError,
    OutputError,
    TextDetError,
    require,
)
from keras_textdet.export.calibration import Pictures, calibration_pictures
from keras_textdet.export.check import Agreement, check_maps, check_served
from keras_textdet.export.settings import Precision, Target
from keras_textdet.export.staging import staged
from keras_textdet.export.tensorrt import export_engine
from keras_textdet.export.tflite import export_tflite
from keras_textdet.runtimes import BY_SUFFIX, open_runtime, tensorrt
from keras_textdet.runtimes.contract import SIDE_MULTIPLE, Runtime, Size
from keras_textdet.runtimes.tiling import FixedSize

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

SIDES = range(SIDE_MULTIPLE, 4097)
THROUGH_ONNX = "onnx", "tensorrt"
SUFFIXES = {"tflite": (".tflite",), "onnx": (".onnx",), "tensorrt": tensorrt.SUFFIXES}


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
        model: A zoo name, a `.keras` file or a Keras model. For "onnx" and "tensorrt" it may also
            be an fp32 `.onnx` export, and then TensorFlow is not needed.
        out: The file, or a SavedModel's folder. What is there stays until the check has passed.
        to: "tflite", "onnx", "savedmodel" or "tensorrt".
        precision: "fp32", "fp16" or "int8". A SavedModel is fp32.
        calibrate: For int8: a folder, a picture or several, like those that the model will see.
        size: The input's width and height, which are rounded up to a multiple of 32. By default
            they are free.
    """
    out = Path(out)
    _validate(out, to, precision, calibrate is not None)
    size = None if size is None else _rounded_up(size)
    source = _open_source(model, to, out)
    reference = open_runtime(source, default_threads())
    if size is None and isinstance(reference, FixedSize):
        size = reference.size
    pictures = [] if calibrate is None else calibration_pictures(calibrate, reference.contract)

    with staged(out, is_folder=to == "savedmodel") as path, _faults_in_one_line(to):
        _write(source, path, to, precision, pictures, size)
        exported, not_run = _reopen(path)
        padded = FixedSize(reference, size) if size else reference
        agreements = check_maps(padded, exported, precision, pictures)
        if to == "savedmodel":
            from keras_textdet.export.saved_model import served_detector

            agreements += check_served(reference, served_detector(path))
        files = path.rglob("*") if path.is_dir() else [path]
        megabytes = sum(file.stat().st_size for file in files if file.is_file()) / 1e6
    return Report(out, precision, size, megabytes, agreements, not_run)


def _validate(out: Path, to: Target, precision: Precision, has_pictures: bool) -> None:
    for name, value, kind in (("to", to, Target), ("precision", precision, Precision)):
        if value not in get_args(kind):
            raise ExportError(f"{name} must be one of {get_args(kind)}; received {value!r}")
    if to == "savedmodel" and precision != "fp32":
        raise ExportError(f"a SavedModel is fp32; for {precision}, export to another target")
    if precision == "int8" and not has_pictures:
        raise ExportError("int8 needs --calibrate: some pictures like those the model will see")
    if precision != "int8" and has_pictures:
        raise ExportError(f"only int8 is calibrated, not {precision}; add --precision int8")
    # Models are opened by their suffix.
    suffix = out.suffix.lower()
    if to in SUFFIXES and suffix not in SUFFIXES[to]:
        raise OutputError(f"{out}: name a file that ends in {' or '.join(SUFFIXES[to])}")
    if to == "savedmodel" and suffix in (".keras", *BY_SUFFIX):
        raise OutputError(f"{out}: a SavedModel is a folder; name one without {suffix}")


def _rounded_up(size: Size) -> Size:
    if np.shape(size) != (2,) or not all(side in SIDES for side in size):
        raise ExportError(
            f"size must be a width and a height from {SIDES[0]} to {SIDES[-1]}; received {size!r}"
        )
    width, height = (int(side + -side % SIDE_MULTIPLE) for side in size)
    return width, height


def _open_source(
    model: "str | os.PathLike[str] | TextModel", to: Target, out: Path
) -> "TextModel | Path":
    """A float32 Keras model, or an ONNX file's path. Missing extras are found before any work."""
    purpose, through_onnx = f"exporting to {to}", to in THROUGH_ONNX
    if to == "tensorrt":
        tensorrt.import_tensorrt(purpose)
    if through_onnx:
        require(purpose, to, "onnx", "onnxruntime")
    if not isinstance(model, str | os.PathLike):
        open_runtime(model, 1)  # refuses what is not one of our models
    elif through_onnx and Path(model).suffix.lower() == ".onnx":
        if Path(model).resolve() == out.resolve():
            raise OutputError(f"{out}: is the model itself; name another file")
        return Path(model)
    elif model not in zoo.CARDS and Path(model).suffix.lower() != ".keras":
        raise ModelError(
            f"{model}: cannot be exported to {to}; give a zoo name ({', '.join(zoo.CARDS)}), "
            f"{'an fp32 .onnx export, ' * through_onnx}or a .keras file"
        )
    if through_onnx:
        require(purpose, "onnx", "keras", "tensorflow", "tf2onnx")
    require(purpose, "train", "keras", "tensorflow")
    return _in_keras(model, to)


def _in_keras(model: "str | os.PathLike[str] | TextModel", to: Target) -> "TextModel":
    import keras

    from keras_textdet.export.rewrites import in_float32
    from keras_textdet.layers.nesting import named_layers

    if keras.backend.backend() != "tensorflow":
        raise ExportError(
            "exporting needs Keras's TensorFlow backend: save the model as a .keras file, "
            "and export that with KERAS_BACKEND=tensorflow"
        )
    if isinstance(model, str) and model in zoo.CARDS:
        model = zoo.create_model(model)
    elif isinstance(model, str | os.PathLike):
        model = zoo.load_model(model)
    for name, layer in named_layers(model).items():
        if getattr(layer, "learned", False) and to != "savedmodel":
            raise ExportError(f"the layer {name} loops, so the model exports only to savedmodel")
    return in_float32(model)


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

        graph = path if to == "onnx" else path.with_suffix(".onnx")
        export_onnx(source, graph, pictures, precision, size, for_tensorrt=to == "tensorrt")
        if to == "tensorrt":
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
