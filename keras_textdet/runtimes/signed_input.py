"""A short cut into int8 TFLite models.

Their first two ops turn uint8 pixels into int8, which takes LiteRT about 2 ms for a 720p frame.
NumPy does the same by flipping one bit, as it copies the pixels in.
"""

import math

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from keras_textdet.runtimes.tflite_edits import Draft

SIGN_BIT = 0x80


def with_signed_input(content: bytes) -> bytes:
    """The model without those ops, if it has them. It then takes `pixels ^ SIGN_BIT`, as int8."""
    draft = Draft(content)
    if not _starts_by_flipping_the_sign(draft):
        return content
    del draft.operators[:2]
    return draft.finished(draft.graph.Operators(1).Outputs(0))


def _starts_by_flipping_the_sign(draft: Draft) -> bool:
    """A QUANTIZE, and an ADD of one number that moves the zero point and leaves the bytes alone."""
    if not draft.starts_with(schema.BuiltinOperator.QUANTIZE, schema.BuiltinOperator.ADD):
        return False
    convert, add = draft.graph.Operators(0), draft.graph.Operators(1)
    pixels, signed, addend, total = (
        draft.graph.Tensors(index).Quantization()
        for index in (convert.Inputs(0), *add.InputsAsNumpy(), add.Outputs(0))
    )
    stored = draft.constant(add.Inputs(1)).view(np.int8)
    added = addend.Scale(0) * (int(stored[0]) - addend.ZeroPoint(0))
    return bool(
        len(stored) == 1
        and pixels.Scale(0) == signed.Scale(0) == total.Scale(0) == 1
        and pixels.ZeroPoint(0) - signed.ZeroPoint(0) == SIGN_BIT
        and math.isclose(added, signed.ZeroPoint(0) - total.ZeroPoint(0), abs_tol=0.01)
    )
