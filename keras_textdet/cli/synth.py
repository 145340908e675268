"""`textdet synth`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from keras_textdet.cli.console import with_progress
from keras_textdet.cli.options import parse_size
from keras_textdet.datasets import read_dataset

log = logging.getLogger(__name__)
SIDES = range(128, 4097)


def synth(
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="A new folder.")],
    count: Annotated[int, typer.Option(min=1, help="How many scenes.")],
    seed: Annotated[int, typer.Option(min=0)] = 0,
    size: Annotated[str, typer.Option(metavar="WxH")] = "1280x720",
    documents: Annotated[
        float, typer.Option(min=0, max=1, help="The share of pages, receipts and screens.")
    ] = 0.25,
    backgrounds: Annotated[
        list[Path] | None, typer.Option(metavar="DATASET", help="Labelled photos to put signs on.")
    ] = None,
    held_out_fonts: Annotated[
        bool, typer.Option("--held-out-fonts", help="Use the fonts that training never sees.")
    ] = False,
) -> None:
    """Draw synthetic scenes, with word and line labels."""
    from keras_textdet.synthetic import Fonts, SceneGenerator, write_scenes

    sides = parse_size(size, SIDES)
    fonts = Fonts(held_out_fonts)
    if advice := fonts.advice():
        log.warning(advice)
    photos = [read_dataset(folder) for folder in backgrounds or ()]
    generator = SceneGenerator(sides, documents, fonts, photos)
    scenes = (generator(seed, index) for index in range(count))
    write_scenes(with_progress(scenes, count, "Drawing"), out)
