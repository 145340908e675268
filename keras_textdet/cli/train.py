"""`textdet train`."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

from keras_textdet import datasets
from keras_textdet.contract import Unit
from keras_textdet.datasets.pairing import existing
from keras_textdet.datasets.splits import read_given
from keras_textdet.errors import require_keras
from keras_textdet.media.writing import write_picture
from keras_textdet.runtimes import open_runtime
from keras_textdet.zoo import DEFAULT_MODEL, check_keras_file

DEFAULT_MINUTES = 10.0
SAMPLE_SHEET = "training-samples.jpg"


def train(
    sources: Annotated[
        list[Path], typer.Argument(metavar="DATASET...", help="Photos and their labels.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="The run's folder.")],
    model: Annotated[str, typer.Option(help="A zoo name or a .keras file.")] = DEFAULT_MODEL,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many steps.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Or this long.", show_default="10")] = None,
    val: Annotated[
        Path | None,
        typer.Option(
            metavar="DATASET", help="Validate on these.", show_default="a tenth, held out"
        ),
    ] = None,
    curriculum: Annotated[
        int, typer.Option(min=0, metavar="STEPS", help="Grow harder over this many steps.")
    ] = 0,
    precision: Annotated[
        Literal["float32", "mixed_bfloat16", "mixed_float16"], typer.Option(help="To compute in.")
    ] = "float32",
    unit: Annotated[
        Unit | None,
        typer.Option(help="What each label is, where its format does not say."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Only look the data over.")] = False,
) -> None:
    """Fine-tune a model on your own photos, into DIR/model.keras. Run it again to resume."""
    if minutes is not None and (steps or not 0 < minutes < math.inf):
        raise typer.BadParameter("give --steps, or --minutes above 0, and not both")
    if check:
        _check(sources, val, out, unit or open_runtime(model, 1).contract.only_unit)
        return
    # Keras takes many seconds to load, so a mistyped path is found first.
    for source in filter(None, [*sources, val]):
        existing(source)
    if model.lower().endswith(".keras"):
        check_keras_file(model)
    require_keras("training")
    from keras_textdet.training.fine_tuning import FineTuning

    job = FineTuning(
        sources,
        model,
        out,
        val=val,
        steps=steps,
        minutes=None if steps else minutes or DEFAULT_MINUTES,
        curriculum=curriculum,
        precision=precision,
        unit=unit,
    )
    if not job.run.is_chief:
        job.fit()
        return
    training, validation = (sum(map(len, sets)) for sets in (job.training, job.validation))
    print(f"{training} photos to train on, and {validation} to validate on", flush=True)
    print(f"F before: {job.f_before:.3f}", flush=True)
    if job.run.first_step:
        state = "Already finished" if job.run.finished else "Resuming"
        print(f"{state} at step {job.run.first_step}", flush=True)
    print(f"F after: {(after := job.fit()):.3f}")
    if after == job.f_before > 0:
        print("Training did not improve on the starting model")
    print(f"The model is {job.run.folder.model}")


def _check(sources: list[Path], val: Path | None, out: Path, unit: Unit | None) -> None:
    from keras_textdet.sampling.preview import sample_sheet

    training, validation = read_given(sources, val, unit)
    problems = 0
    for findings in map(datasets.check, training + validation):
        print(findings.summary, *findings.problems, sep="\n")
        problems += len(findings.problems)
    out.mkdir(parents=True, exist_ok=True)
    write_picture(out / SAMPLE_SHEET, sample_sheet(training))
    print(f"Problems: {problems}. Augmented samples are drawn in {out / SAMPLE_SHEET}")
