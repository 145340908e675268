"""What our ONNX graphs say of themselves. It needs no ONNX Runtime."""

from pathlib import Path
from typing import Any

import onnx

from keras_textdet.contract import CONTRACT_FILE, Contract, Size
from keras_textdet.runtimes.faults import reading
from keras_textdet.runtimes.tiling import size_of


def read_graph(path: Path) -> onnx.ModelProto:
    content = path.read_bytes()
    with reading(path):
        graph = onnx.load_from_string(content)
        contract_of(graph)  # another project's file has none
    return graph


def contract_of(graph: onnx.ModelProto) -> Contract:
    return Contract.from_json(metadata_of(graph)[CONTRACT_FILE])


def metadata_of(graph: onnx.ModelProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in graph.metadata_props}


def input_sides(graph: onnx.ModelProto) -> Any:
    """The batch, height, width and channels of `pixels`, which may be edited in place."""
    return graph.graph.input[0].type.tensor_type.shape.dim


def input_size(graph: onnx.ModelProto) -> Size | None:
    return size_of([side.dim_value for side in input_sides(graph)])
