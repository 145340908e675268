"""A short cut into int8 TFLite models.

Their first two ops turn uint8 pixels into int8, which takes LiteRT about 2 ms for a 720p frame.
NumPy does the same by flipping one bit, as it copies the pixels in.
"""

import math
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from flatbuffers.table import Table

SIGN_BIT = 0x80
SUBGRAPHS_FIELD, OPERATORS_FIELD = 8, 10  # in the tables of a model and of a subgraph
WORD = 4


def with_signed_input(content: bytes) -> bytes:
    """The model without those ops, if it has them. It then takes `pixels ^ SIGN_BIT`, as int8."""
    edited = bytearray(content)
    model = schema.Model.GetRootAs(edited)
    graph = model.Subgraphs(0)
    if not _starts_by_flipping_the_sign(model, graph):
        return content
    graph.InputsAsNumpy()[0] = graph.Operators(1).Outputs(0)
    # In place, since unpacking and packing the file would add a tenth to every command's time.
    words = np.frombuffer(edited, "<u4", len(edited) // WORD)
    root = Table(edited, int(words[0]))
    table = Table(edited, root.Indirect(root.Vector(root.Offset(SUBGRAPHS_FIELD))))
    place = table.Offset(OPERATORS_FIELD)
    words[table.Vector(place) // WORD + 1] = graph.OperatorsLength() - 2
    words[(table.Pos + place) // WORD] += 2 * WORD
    return bytes(edited)


def _starts_by_flipping_the_sign(model: Any, graph: Any) -> bool:
    """A QUANTIZE, and an ADD of one number that moves the zero point and leaves the bytes alone."""
    convert, add = graph.Operators(0), graph.Operators(1)
    codes = [model.OperatorCodes(op.OpcodeIndex()).BuiltinCode() for op in (convert, add)]
    if codes != [schema.BuiltinOperator.QUANTIZE, schema.BuiltinOperator.ADD]:
        return False
    tensors = [graph.Tensors(i) for i in (convert.Inputs(0), *add.InputsAsNumpy(), add.Outputs(0))]
    pixels, signed, addend, total = (tensor.Quantization() for tensor in tensors)
    stored = model.Buffers(tensors[2].Buffer())
    readers = sum(
        convert.Outputs(0) in graph.Operators(index).InputsAsNumpy()
        for index in range(graph.OperatorsLength())
    )
    if stored.DataLength() != 1 or readers != 1:
        return False
    added = addend.Scale(0) * (int(stored.DataAsNumpy().view(np.int8)[0]) - addend.ZeroPoint(0))
    return bool(
        pixels.Scale(0) == signed.Scale(0) == total.Scale(0) == 1
        and pixels.ZeroPoint(0) - signed.ZeroPoint(0) == SIGN_BIT
        and math.isclose(added, signed.ZeroPoint(0) - total.ZeroPoint(0), abs_tol=0.01)
    )
