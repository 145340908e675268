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
from keras_textdet.errors import OutputError, TextDetError
from keras_textdet.media.addresses import is_url, public_name
from keras_textdet.zoo import DEFAULT_MODEL


def evaluate(
    dataset: Annotated[
        Path, typer.Argument(help="A folder of photos and their labels, or a label file.")
    ],
    model: Annotated[str | None, typer.Option(help=MODEL_HELP, show_default=DEFAULT_MODEL)] = None,
    predictions: Annotated[
        Path | None,
        typer.Option(help="Score these in place of a model: what `detect --out` saved, or a zip."),
    ] = None,
    protocol: Annotated[
        Literal["iou", "deteval", "total-text", "td500", "coverage"],
        typer.Option(help="How to score."),
    ] = "iou",
    threshold: Threshold = None,
    max_side: MaxSide = None,
    threads: Threads = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Score lines, whatever the model finds.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="Save charts and the worst photos, in HTML."
        ),
    ] = None,
) -> None:
    """Score a model, or saved predictions, against a labelled data set."""
    # Not at the top, where it would slow every command's start.
    from keras_textdet.evaluation import predict, score
    from keras_textdet.evaluation.report import Report
    from keras_textdet.evaluation.scoring import outlines
    from keras_textdet.evaluation.sweeps import sweep_model, sweep_saved

    if predictions and (model or max_side or threshold is not None):
        raise typer.BadParameter("--predictions takes no --model, --threshold or --max-side")
    for path in (dataset, model, predictions, report):
        if is_url(path):
            raise TextDetError(f"{public_name(path)}: expected a local file or folder, not a URL")
    if report:
        if report.exists() and report.suffix.lower() not in (".html", ".htm"):
            raise OutputError(f"{report}: already exists; give a name that ends in .html")
        report.parent.mkdir(parents=True, exist_ok=True)

    if predictions:
        photos = read_dataset(dataset, "line" if lines else None)
        saved = read_predictions(predictions, photos)
        curved = photos.has_polygons
        boxes, sweeps = iter([outlines(f, curved) for f in saved]), sweep_saved(saved, curved)
    else:
        detector = Detector(
            model or DEFAULT_MODEL, threshold=threshold, max_side=max_side, threads=threads
        )
        photos = read_dataset(dataset, "line" if lines else detector.contract.only_unit)
        boxes, sweeps = predict(detector, photos), sweep_model(detector, photos)
        threshold = detector.threshold
    if report:
        page = Report(photos, with_progress(sweeps, len(photos), "Scoring"), protocol, threshold)
        page.write(report, "/".join(Path(predictions or model or DEFAULT_MODEL).parts[-2:]))
        counts = page.counts
    else:
        counts = score(photos, with_progress(boxes, len(photos), "Scoring"), protocol)

    scores = {"precision": counts.precision, "recall": counts.recall, "f": counts.f}
    if as_json:
        print(json.dumps(scores | {"protocol": protocol, "photos": len(photos)} | asdict(counts)))
    else:
        print(f"precision {counts.precision:.5f}  recall {counts.recall:.5f}  F {counts.f:.5f}")
        print(f"{len(photos)} photos, {counts.labels} {photos.unit}s, protocol {protocol}")
