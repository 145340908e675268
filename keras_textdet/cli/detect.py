"""`textdet detect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from keras_textdet.batch import Batch, ResultFormat, Results
from keras_textdet.cli.console import complain, with_progress
from keras_textdet.cli.options import MODEL_HELP, MaxSide, Threads, Threshold
from keras_textdet.detector import Detector
from keras_textdet.zoo import DEFAULT_MODEL


def _folder(purpose: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="DIR", file_okay=False, help=purpose)


def detect(
    sources: Annotated[
        list[str], typer.Argument(help="Pictures, videos, folders, camera numbers or stream URLs.")
    ],
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    threshold: Threshold = None,
    max_side: MaxSide = None,
    threads: Threads = None,
    lines: Annotated[bool, typer.Option("--lines", help="Join words into lines.")] = False,
    form: Annotated[
        ResultFormat,
        typer.Option("--format", help="JSON lines, or labels to correct and train on."),
    ] = "jsonl",
    out: Annotated[
        Path | None, typer.Option(help="Save the results in this file or folder, and print none.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace labels that are already at --out.")
    ] = False,
    draw: Annotated[Path | None, _folder("Save copies with the boxes drawn.")] = None,
    crops: Annotated[Path | None, _folder("Save each box, straightened.")] = None,
    redact: Annotated[Path | None, _folder("Save copies with the text covered.")] = None,
) -> None:
    """Find text, and print a line of JSON for each picture, page or frame."""
    if form != "jsonl" and not out:
        raise typer.BadParameter(f"--format {form} needs --out, such as the photos' own folder")
    batch = Batch(
        sources,
        lambda threads: Detector(model, threshold=threshold, max_side=max_side, threads=threads),
        threads=threads,
        lines=lines,
        draw=draw,
        crops=crops,
        redact=redact,
        results=Results(out, form, overwrite) if out else None,
    )
    only_pictures = all(item.kind == "picture" for item in batch.inputs)
    failed = False
    for outcome in with_progress(batch, len(batch.inputs) if only_pictures else None, "Detecting"):
        if isinstance(outcome, Exception):
            complain(outcome)
            failed = True
        elif not out:
            print(json.dumps(outcome), flush=True)
    raise typer.Exit(int(failed))
