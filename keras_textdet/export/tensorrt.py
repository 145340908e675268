"""An engine from an ONNX graph, with TensorRT 10, TensorRT 11 or TensorRT-RTX."""

from pathlib import Path
from typing import Any

from keras_textdet.contract import SIDE_MULTIPLE, Contract
from keras_textdet.errors import ExportError, NoDeviceError
from keras_textdet.runtimes.cuda import Gpu
from keras_textdet.runtimes.onnx import OnnxRuntime
from keras_textdet.runtimes.tensorrt import engine_name, import_tensorrt, logger
from keras_textdet.runtimes.tiling import LARGEST_TILE


def export_engine(graph: Path, path: Path) -> None:
    """The network is strongly typed: each layer keeps its precision in the ONNX `graph`."""
    source = OnnxRuntime(graph, 1)
    trt = import_tensorrt("building an engine")
    if trt.__name__ == "tensorrt":  # it times its kernels on the GPU; TensorRT-RTX needs none
        try:
            Gpu()
        except NoDeviceError as error:
            raise NoDeviceError(f"{error}; build the engine where it is to run") from error
    builder = trt.Builder(logger(trt))
    network = builder.create_network(_strongly_typed(trt))
    parser = trt.OnnxParser(network, logger(trt))
    if not parser.parse(graph.read_bytes()):
        raise ExportError(f"TensorRT cannot read the model: {parser.get_error(0).desc()}")
    network.name = engine_name(source.contract)

    config = builder.create_builder_config()
    if source.size is None:
        profile = builder.create_optimization_profile()
        profile.set_shape("pixels", *shape_profile(source.contract))
        config.add_optimization_profile(profile)
    engine = builder.build_serialized_network(network, config)
    if engine is None:
        raise ExportError(f"TensorRT cannot build the model: {logger(trt).message}")
    path.write_bytes(bytes(engine))


def shape_profile(contract: Contract) -> list[tuple[int, int, int, int]]:
    """The least, the usual and the greatest input: every shape that a `Detector` can ask for."""
    width, height = (min(side + -side % SIDE_MULTIPLE, LARGEST_TILE) for side in contract.frame)
    sides = (SIDE_MULTIPLE, SIDE_MULTIPLE), (height, width), (LARGEST_TILE, LARGEST_TILE)
    return [(1, *each, 3) for each in sides]


def _strongly_typed(trt: Any) -> int:
    """A choice in TensorRT 10. Later versions know no other kind, and may drop the flag."""
    flag = getattr(trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED", None)
    return 0 if flag is None else 1 << int(flag)
