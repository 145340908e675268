"""The photos and scenes that `edge` and `large` draw their crops from."""

import argparse
from dataclasses import replace
from pathlib import Path

from keras_textdet import Detector, synthetic, training
from keras_textdet.contract import Unit
from keras_textdet.datasets import Dataset, read_dataset
from keras_textdet.media.recognition import default_recogniser
from keras_textdet.sampling.sources import SCENE_CROPPING

Splits = dict[str, tuple[Dataset, Dataset]]

# For each training split: the unit of its labels, and the scales to crop it at.
SETS: dict[str, tuple[Unit, tuple[float, float]]] = {
    "icdar": ("word", (0.7, 2.3)),
    "total_text": ("word", (0.3, 1.4)),
    "close_ups": ("word", (0.2, 1.0)),
    "born_digital": ("word", (0.8, 2.6)),
    "td500": ("line", (0.25, 1.3)),
    "mtwi": ("line", (0.5, 1.9)),
    "sroie": ("line", (0.5, 1.6)),
}
WEIGHTS = {
    "icdar": 0.22,
    "distant_streets": 0.02,
    "total_text": 0.15,
    "close_ups": 0.03,
    "born_digital": 0.03,
    "td500": 0.07,
    "mtwi": 0.14,
    "sroie": 0.07,
    "scenes": 0.23,
    "text_free_alarms": 0.08,
    "text_free_distant": 0.02,
}
FALSE_ALARMS = {"icdar": 0.04, "close_ups": 0.01, "td500": 0.02}  # the weights of their crops
DISTANT = (0.15, 0.5)  # as a coarse pass sees a street, where a row of windows looks like a word
TURNED_SHARE = 0.22  # rotated crops teach the direction of reading


def add_sets(parser: argparse.ArgumentParser) -> None:
    for name in SETS:
        parser.add_argument(f"--{name.replace('_', '-')}", type=Path, help="its training split")


def add_options(parser: argparse.ArgumentParser) -> None:
    add_sets(parser)
    parser.add_argument("--backgrounds", type=Path, help="unlabelled photos to put behind scenes")
    parser.add_argument("--gigabytes", type=float, default=8, help="of decoded photos to keep")


def read_splits(args: argparse.Namespace) -> Splits:
    """The training and validation photos of each set that was given."""
    folders = {name: folder for name in SETS if (folder := getattr(args, name, None))}
    return {name: read_dataset(folder, SETS[name][0]).split() for name, folder in folders.items()}


def validation(splits: Splits) -> list[Dataset]:
    return [held_out for _, held_out in splits.values()]


def sources(args: argparse.Namespace, splits: Splits) -> dict[training.Source, float]:
    # A receipt may fill a small part of its scan, which the usual size would make unreadable.
    cache = training.PhotoCache(gigabytes=args.gigabytes)
    scans = training.PhotoCache(2200, args.gigabytes / 4)
    miner = Detector("edge", threshold=0.6, max_side=cache.max_side)
    mixture: dict[training.Source, float] = {}
    for name, (photos, _) in splits.items():
        cropping = training.Cropping(SETS[name][1], stretch=1.5, turned_share=TURNED_SHARE)
        source = training.Photos(photos, cropping, scans if name == "sroie" else cache)
        mixture[source] = WEIGHTS[name]
        if name in FALSE_ALARMS:
            mixture[training.FalseAlarms(photos, miner, cropping, cache)] = FALSE_ALARMS[name]
        if name == "icdar":
            distant = replace(cropping, scale=DISTANT, near_text_share=0, filled_share=0)
            mixture[training.Photos(photos, distant, cache)] = WEIGHTS["distant_streets"]

    backgrounds = [splits[name][0] for name in ("icdar", "total_text") if name in splits]
    if args.backgrounds:
        finder = Detector("edge", threshold=0.7, max_side=cache.max_side)
        unlabelled = synthetic.unlabelled_photos(args.backgrounds, finder, default_recogniser())
        backgrounds += 4 * [unlabelled]
        mixture |= text_free_sources(unlabelled, cache)
    generator = training.SceneGenerator(
        (704, 704), backgrounds=backgrounds, photos=cache, bent_share=0.2
    )
    cropping = replace(
        SCENE_CROPPING, scale=(0.65, 1.7), stretch=1.5, turned_share=TURNED_SHARE / 2
    )
    return mixture | {training.Scenes(generator, args.seed, cropping): WEIGHTS["scenes"]}


def text_free_sources(
    unlabelled: Dataset, cache: training.PhotoCache
) -> dict[training.Source, float]:
    """Stripes and grilles look like words, and from afar a whole animal looks like a letter."""
    photos = replace(unlabelled, photos=tuple(photo for photo in unlabelled if not photo.regions))
    if not photos:
        return {}
    any_scale = training.Cropping((0.3, 1.8), filled_share=0.4)
    distant = training.Cropping((0.3, 0.7), filled_share=0.3)
    alarms = training.FalseAlarms(photos, Detector("edge", threshold=0.45), any_scale, cache)
    return {
        alarms: WEIGHTS["text_free_alarms"],
        training.Photos(photos, distant, cache): WEIGHTS["text_free_distant"],
    }
