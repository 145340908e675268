"""The `textdet` command: it parses arguments and prints."""

import gc
import logging
import sys
from typing import Annotated

import typer

from keras_textdet.cli.console import DiscreetGroup, complain, silence_native_libraries
from keras_textdet.cli.detect import detect
from keras_textdet.cli.evaluate import evaluate
from keras_textdet.cli.export import export
from keras_textdet.cli.models import models
from keras_textdet.cli.synth import synth
from keras_textdet.cli.train import train
from keras_textdet.errors import TextDetError

app = typer.Typer(
    cls=DiscreetGroup,
    help="Find the text in photos and video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(detect)
app.command("eval")(evaluate)
app.command()(train)
app.command()(export)
app.command()(synth)
app.command()(models)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version  # not at the top: it would slow every start

        print("keras-textdet", version("keras-textdet"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.freeze()  # or every collection, and the exit, would walk all that the imports made
    silence_native_libraries()
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("textdet: %(message)s"))
    handler.addFilter(logging.Filter("keras_textdet"))
    logging.getLogger().addHandler(handler)
    try:
        app(prog_name="textdet")
    except (TextDetError, OSError) as fault:
        complain(fault)
        sys.exit(1)
