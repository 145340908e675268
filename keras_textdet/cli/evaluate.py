"""`textdet eval`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from keras_textdet.cli.console import with_progress
from keras_textdet.cli.options import MODEL_HELP, MaxSide, Threads, Threshold
from keras_textdet.datasets import read_dataset, read_predictions
from keras_textdet.detector import Detector
from keras_textdet.evaluation import predict, score
from keras_textdet.zoo import DEFAULT_MODEL


def evaluate(
    dataset: Annotated[Path, typer.Argument(help="A folder of photos and their labels.")],
    model: Annotated[str | None, typer.Option(help=MODEL_HELP, show_default=DEFAULT_MODEL)] = None,
    predictions: Annotated[
        Path | None,
        typer.Option(help="A folder or zip of res_*.txt, to score in place of a model."),
    ] = None,
    protocol: Annotated[
        Literal["iou", "td500", "coverage"], typer.Option(help="How to score.")
    ] = "iou",
    threshold: Threshold = None,
    max_side: MaxSide = None,
    threads: Threads = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Use the line labels of a set that has both kinds.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a model, or saved predictions, against a labelled data set."""
    if predictions and (model or max_side or threshold is not None):
        raise typer.BadParameter("--predictions takes no --model, --threshold or --max-side")
    if predictions:
        photos = read_dataset(dataset, "line" if lines else "word")
        counts = score(photos, read_predictions(predictions, photos), protocol)
    else:
        detector = Detector(
            model or DEFAULT_MODEL, threshold=threshold, max_side=max_side, threads=threads
        )
        photos = read_dataset(dataset, "line" if lines else detector.contract.unit)
        found = with_progress(predict(detector, photos), len(photos), "Scoring")
        counts = score(photos, found, protocol)

    scores = {"precision": counts.precision, "recall": counts.recall, "f": counts.f}
    if as_json:
        print(json.dumps(scores | {"protocol": protocol, "photos": len(photos)} | asdict(counts)))
    else:
        print(f"precision {counts.precision:.5f}  recall {counts.recall:.5f}  F {counts.f:.5f}")
        print(f"{len(photos)} photos, {counts.labels} {photos.unit}s, protocol {protocol}")
