"""`textdet synth`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from keras_textdet.cli.console import with_progress
from keras_textdet.cli.options import parse_size
from keras_textdet.datasets import read_dataset
from keras_textdet.detector import Detector

log = logging.getLogger(__name__)
SIDES = range(128, 4097)


def synth(
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="A new folder.")],
    count: Annotated[int, typer.Option(min=1, help="How many scenes.")],
    seed: Annotated[int, typer.Option(min=0)] = 0,
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    documents: Annotated[
        float | None, typer.Option(min=0, max=1, help="The share of documents and screens.")
    ] = None,
    kind: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Draw only this kind, such as receipt.")
    ] = None,
    backgrounds: Annotated[
        list[Path] | None, typer.Option(metavar="DATASET", help="Labelled photos to put signs on.")
    ] = None,
    photos: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", exists=True, file_okay=False, help="Unlabelled photos too."),
    ] = None,
    held_out_fonts: Annotated[
        bool, typer.Option("--held-out-fonts", help="Use the fonts that training never sees.")
    ] = False,
) -> None:
    """Draw synthetic scenes, with word and line labels."""
    from keras_textdet.synthetic import (
        KINDS,
        Fonts,
        SceneGenerator,
        unlabelled_photos,
        write_scenes,
    )

    sides = parse_size(size, SIDES)
    if unknown := [name for name in kind or () if name not in KINDS]:
        message = f"no kind is called {unknown[0]!r}; choose from {', '.join(KINDS)}"
        raise typer.BadParameter(message, param_hint="--kind")
    fonts = Fonts(held_out_fonts)
    if advice := fonts.advice():
        log.warning(advice)
    datasets = [read_dataset(folder) for folder in backgrounds or ()]
    datasets += [unlabelled_photos(folder, Detector(threshold=0.6)) for folder in photos or ()]
    generator = SceneGenerator(
        sides, documents, fonts, datasets, kinds=dict.fromkeys(kind or (), 1)
    )
    scenes = (generator(seed, index) for index in range(count))
    write_scenes(with_progress(scenes, count, "Drawing"), out)
