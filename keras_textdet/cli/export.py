"""`textdet export`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from keras_textdet.cli.options import parse_size
from keras_textdet.export.settings import SIDES, Precision, Target


def export(
    model: Annotated[
        str,
        typer.Argument(
            help="A zoo name or a .keras file; for onnx, ppocr and tensorrt, also a .onnx file."
        ),
    ],
    to: Annotated[Target, typer.Option(help="The kind of export.")],
    out: Annotated[Path, typer.Option(help="The file, or a SavedModel's folder.")],
    precision: Annotated[Precision, typer.Option(help="int8 needs --calibrate.")] = "fp32",
    calibrate: Annotated[
        list[Path] | None,
        typer.Option(metavar="IMAGES", help="A folder or pictures, like those it will see."),
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="Fix the input's size.", show_default="free")
    ] = None,
    # The shell turns `--calibrate *.jpg` into one option and many arguments.
    more: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="IMAGES")] = None,
) -> None:
    """Convert a model for another runtime, and check that it finds the same text."""
    # Not at the top, where it would slow every command's start.
    from keras_textdet.export.exporter import export_model

    if more and not calibrate:
        raise typer.BadParameter(f"give one model; received also {str(more[0])!r}")
    pictures = [*calibrate, *(more or ())] if calibrate else None
    sides = None if size is None else parse_size(size, SIDES)
    with redirect_stdout(sys.stderr):  # the converters print as they go
        report = export_model(
            model, out, to=to, precision=precision, calibrate=pictures, size=sides
        )
    print(report)
