"""Options that are shared between commands."""

import math
import re
from typing import Annotated

import typer


def _reject_nan(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise typer.BadParameter("must be a number from 0 to 1")
    return value


def parse_size(text: str, sides: range) -> tuple[int, int]:
    """The width and height in a `--size`."""
    found = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", text)
    if not found or any(int(side) not in sides for side in found.groups()):
        raise typer.BadParameter(
            f"--size must be WxH, each from {sides[0]} to {sides[-1]}; received {text!r}"
        )
    return int(found[1]), int(found[2])


MODEL_HELP = "A zoo name, a .keras, .tflite, .onnx or .engine file, or a SavedModel."
Threshold = Annotated[
    float | None,
    typer.Option(
        min=0,
        max=1,
        callback=_reject_nan,
        help="The least score to report.",
        show_default="the model's",
    ),
]
MaxSide = Annotated[
    int | None,
    typer.Option(
        min=1,
        help="Shrink to this longer side, and run one pass.",
        show_default="suits the picture",
    ),
]
Threads = Annotated[int | None, typer.Option(min=1, help="CPU threads.", show_default="up to 4")]
