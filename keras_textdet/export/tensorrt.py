"""An engine from an ONNX graph, with TensorRT 10, TensorRT 11 or TensorRT-RTX."""

from pathlib import Path
from typing import Any

from keras_textdet.contract import SIDE_MULTIPLE, Contract
from keras_textdet.errors import ExportError, NoDeviceError
from keras_textdet.runtimes.cuda import Gpu
from keras_textdet.runtimes.tensorrt import engine_name, import_tensorrt, logger
from keras_textdet.runtimes.tiling import LARGEST_TILE

TURING = 7, 5  # the compute capability of the RTX 20 series


def export_engine(graph: Path, path: Path) -> None:
    """Builds an engine and no more, so it needs no ONNX Runtime; `export_model` also checks it.

    The network is strongly typed: each layer keeps its precision in the ONNX `graph`.
    """
    from keras_textdet.export.onnx_graph import contract_of, input_sides, input_size, read_graph

    source = read_graph(graph)
    contract = contract_of(source)
    input_sides(source)[0].dim_value = 1
    trt = import_tensorrt("building an engine")
    is_for_turing = _is_for_turing(trt)
    builder = trt.Builder(logger(trt))
    network = builder.create_network(_strongly_typed(trt))
    parser = trt.OnnxParser(network, logger(trt))
    if not parser.parse(source.SerializeToString()):
        raise ExportError(f"TensorRT cannot read the model: {parser.get_error(0).desc()}")
    network.name = engine_name(contract)

    config = builder.create_builder_config()
    if is_for_turing:
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.SM75, 0)
    if input_size(source) is None:
        profile = builder.create_optimization_profile()
        profile.set_shape("pixels", *shape_profile(contract))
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


def _is_for_turing(trt: Any) -> bool:
    """TensorRT times its kernels on this GPU. TensorRT-RTX needs none, but leaves out Turing."""
    is_rtx = trt.__name__ != "tensorrt"
    try:
        return Gpu().compute_capability() == TURING and is_rtx
    except NoDeviceError as error:
        if is_rtx:
            return False
        raise NoDeviceError(f"{error}; build the engine where it is to run") from error


def _strongly_typed(trt: Any) -> int:
    """A choice in TensorRT 10. Later versions know no other kind, and may drop the flag."""
    flag = getattr(trt.NetworkDefinitionCreationFlag, "STRONGLY_TYPED", None)
    return 0 if flag is None else 1 << int(flag)
