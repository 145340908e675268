"""`textdet detect`."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from keras_textdet.batch import Batch, Options, Purpose, ResultFormat, Results
from keras_textdet.cli.console import complain, with_progress
from keras_textdet.cli.options import MODEL_HELP, MaxSide, Threads, Threshold
from keras_textdet.detector import Detector
from keras_textdet.geometry.order import Order
from keras_textdet.media.covering import Style
from keras_textdet.zoo import DEFAULT_MODEL


def _folder(purpose: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="DIR", file_okay=False, help=purpose)


def detect(
    sources: Annotated[
        list[str],
        typer.Argument(help="Pictures, PDFs, videos, folders, camera numbers or stream URLs."),
    ],
    model: Annotated[str, typer.Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    threshold: Threshold = None,
    max_side: MaxSide = None,
    threads: Threads = None,
    lines: Annotated[bool, typer.Option("--lines", help="Join words into lines.")] = False,
    order: Annotated[
        Order, typer.Option(help="Read a page across, or each of its columns to the end.")
    ] = "rows",
    rtl: Annotated[
        bool, typer.Option("--rtl", help="Order from right to left, as for Arabic and Hebrew.")
    ] = False,
    read: Annotated[
        bool, typer.Option("--read", help="Read each box's text. Needs the 'read' extra.")
    ] = False,
    form: Annotated[
        ResultFormat,
        typer.Option("--format", help="JSON lines, labels to correct, or a video's subtitles."),
    ] = "jsonl",
    out: Annotated[
        Path | None, typer.Option(help="Save the results in this file or folder, and print none.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace outputs that are already there.")
    ] = False,
    draw: Annotated[Path | None, _folder("Save copies with the boxes drawn.")] = None,
    crops: Annotated[Path | None, _folder("Save each box, straightened.")] = None,
    redact: Annotated[Path | None, _folder("Save copies with the text covered.")] = None,
    style: Annotated[
        Style | None, typer.Option(help="How --redact covers text.", show_default="black")
    ] = None,
    keep_audio: Annotated[
        bool, typer.Option("--keep-audio", help="Keep the sound in a redacted video.")
    ] = False,
) -> None:
    """Find text, and print a line of JSON for each picture, page or frame."""
    subtitles = form if form in ("srt", "vtt") else None
    if subtitles and not out and (sources[1:] or os.path.isdir(sources[0])):
        raise typer.BadParameter(f"--format {form} needs --out for more than one video")
    if form != "jsonl" and not (out or subtitles):
        raise typer.BadParameter(f"--format {form} needs --out, such as the photos' own folder")
    if (style or keep_audio) and not redact:
        raise typer.BadParameter(f"{'--style' if style else '--keep-audio'} needs --redact")
    folders: dict[Purpose, Path | None] = {"draw": draw, "redact": redact, "crops": crops}
    batch = Batch(
        sources,
        lambda threads: Detector(model, threshold=threshold, max_side=max_side, threads=threads),
        threads=threads,
        options=Options(lines, order, rtl, read, style or "black", keep_audio, subtitles),
        folders={purpose: folder for purpose, folder in folders.items() if folder},
        results=Results(out, form) if out else None,
        overwrite=overwrite,
    )
    # Ended as by Ctrl-C, a recording is finished, and no lock or partial file stays behind.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    failed = False
    with batch:
        total = len(batch.inputs) if all(item.kind == "picture" for item in batch.inputs) else None
        for outcome in with_progress(batch, total, "Detecting"):
            if isinstance(outcome, Exception):
                complain(outcome)
                failed = True
            elif subtitles and not out:
                sys.stdout.buffer.write(outcome["subtitles"].encode())
            elif not out:
                print(json.dumps(outcome), flush=True)
    raise typer.Exit(int(failed))
