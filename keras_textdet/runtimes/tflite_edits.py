"""Gives a TFLite graph another start, without unpacking it: that would slow every command."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flatbuffers
from ai_edge_litert import schema_py_generated as schema

ALIGNMENT = 16  # of weights


class _Stored(NamedTuple):
    """Stands for a table that the builder already holds."""

    offset: int

    def Pack(self, builder: flatbuffers.Builder) -> int:
        return self.offset


class Draft:
    """Its lists may be cut and added to. To read an entry, use `model` and `graph`."""

    def __init__(self, content: bytes) -> None:
        self.model = model = schema.Model.GetRootAs(content)
        self.graph = graph = model.Subgraphs(0)
        # A flatbuffer is built from its end, so new tables can point into the whole old file.
        self._builder = flatbuffers.Builder(len(content) + 2**14)
        self._builder.Prep(ALIGNMENT, len(content))
        self._start = self._builder.CreateByteVector(content) - 4  # after the vector's length
        self.operators = self._stored(graph.Operators, graph.OperatorsLength())
        self.tensors = self._stored(graph.Tensors, graph.TensorsLength())
        self.buffers = self._stored(model.Buffers, model.BuffersLength())
        self.codes = self._stored(model.OperatorCodes, model.OperatorCodesLength())

    def starts_with(self, *codes: int) -> bool:
        """Whether these are the first ops, in a chain from which no other op reads."""
        operators = [self.graph.Operators(index) for index in range(len(self.operators))]
        first = operators[: len(codes)]
        found = [self.model.OperatorCodes(op.OpcodeIndex()).BuiltinCode() for op in first]
        read = [index for op in operators for index in op.InputsAsNumpy().tolist()]
        handed_on = [op.Inputs(0) for op in first]
        return (
            found == list(codes)
            and handed_on == [self.graph.Inputs(0), *(op.Outputs(0) for op in first[:-1])]
            and all(read.count(index) == 1 for index in handed_on)
        )

    def constant(self, tensor: int) -> Any:
        return self.model.Buffers(self.graph.Tensors(tensor).Buffer()).DataAsNumpy()

    def finished(self, pixels: int) -> bytes:
        """The model, whose input is the tensor with this index."""
        old, model, graph = self.model, schema.ModelT(), schema.SubGraphT()
        graph.inputs, graph.outputs = [pixels], self.graph.OutputsAsNumpy()
        graph.operators, graph.tensors = self.operators, self.tensors
        model.version, model.buffers, model.operatorCodes = old.Version(), self.buffers, self.codes
        model.subgraphs = [graph, *self._stored(old.Subgraphs, old.SubgraphsLength())[1:]]
        model.signatureDefs = self._stored(old.SignatureDefs, old.SignatureDefsLength())
        self._builder.Finish(model.Pack(self._builder), b"TFL3")
        return bytes(self._builder.Output())

    def _stored(self, table: Callable[[int], Any], count: int) -> list[Any]:
        return [_Stored(self._start - table(index)._tab.Pos) for index in range(count)]


def appended(entries: list[Any], entry: Any) -> int:
    """Gives the index of the new entry."""
    entries.append(entry)
    return len(entries) - 1


def input_shape(content: bytes) -> list[int]:
    """A free side is -1."""
    graph = schema.Model.GetRootAs(content).Subgraphs(0)
    pixels = schema.TensorT.InitFromObj(graph.Tensors(graph.Inputs(0)))
    shape = pixels.shape if pixels.shapeSignature is None else pixels.shapeSignature
    return [int(side) for side in shape]
