"""The options that set up a detector, shared between commands."""

import math
from typing import Annotated

import typer


def _reject_nan(value: float | None) -> float | None:
    if value is not None and math.isnan(value):
        raise typer.BadParameter("must be a number from 0 to 1")
    return value


MODEL_HELP = "A zoo name, or a .tflite or .keras file."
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
        min=1, help="Shrink to this longer side, and look once.", show_default="suits the picture"
    ),
]
Threads = Annotated[int | None, typer.Option(min=1, help="CPU threads.", show_default="up to 4")]
