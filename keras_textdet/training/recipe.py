"""What the recipes have in common: their options, their first weights and their optimiser."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from keras_textdet.datasets import Dataset
from keras_textdet.errors import OutputError
from keras_textdet.layers.nesting import named_weights
from keras_textdet.models import TextModel
from keras_textdet.models.channels import only_reader
from keras_textdet.training.muon import ConvolutionMuon
from keras_textdet.training.run import Run
from keras_textdet.zoo import create_model, load_model
from keras_textdet.zoo.provenance import open_pinned

PRECISIONS = ("float32", "mixed_bfloat16", "mixed_float16")


def options(description: str | None, **defaults: Any) -> argparse.ArgumentParser:
    """The options of every recipe. `defaults` are this one's, such as `minutes=60`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True, help="the run's folder")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float)
    budget.add_argument("--steps", type=int)
    parser.add_argument("--learning-rate", type=float, default=1e-3)
    parser.add_argument("--crop-size", type=int, default=256)
    parser.add_argument("--batch-size", type=int, default=16, help="over all devices together")
    parser.add_argument("--seed", type=int, default=0, help="give each stage its own")
    parser.add_argument("--precision", choices=PRECISIONS, default="float32")
    parser.add_argument("--validations", type=int, default=4, help="how many in the whole run")
    parser.add_argument("--mosaic-share", type=float, default=0.0, help="of four crops in one")
    parser.add_argument("--workers", type=int, default=0, help="processes that make crops")
    parser.add_argument("--replays", type=int, default=0, help="of a batch, when workers lag")
    parser.set_defaults(**defaults)
    return parser


def begin(args: argparse.Namespace, validation: Sequence[Dataset], **more: Any) -> Run:
    """The run that the options describe. It exits if that run is over, or the folder is taken."""
    settings = {name: value for name, value in vars(args).items() if name != "out"}
    budget = {"steps": args.steps} if args.steps else {"minutes": args.minutes}
    try:
        run = Run(
            args.out, validation, settings=settings, validations=args.validations, **budget, **more
        )
    except OutputError as fault:
        raise SystemExit(fault) from None
    if run.finished:
        print(f"already finished; the model is {run.folder.model}")
        raise SystemExit
    keras.utils.set_random_seed(args.seed)
    return run


def sampling(args: argparse.Namespace, run: Run) -> dict[str, Any]:
    """The keywords for `training.dataset`."""
    names = "crop_size", "batch_size", "seed", "mosaic_share", "workers", "replays"
    return {name: getattr(args, name) for name in names} | {"first_step": run.first_step}


def start_from(start: str, name: str, precision: str = "float32") -> TextModel:
    """The zoo's model `name` with "text", "imagenet" or "random" weights, or another parent.

    That is a `.keras` file, or one version of a zoo model, as `NAME@ID`.
    """
    if start.lower().endswith(".keras"):
        return load_model(start).copy(precision)
    if start in ("text", "imagenet", "random"):
        return create_model(name, None if start == "random" else start).copy(precision)
    return open_pinned(start).copy(precision)


def adopt(model: TextModel, donor: TextModel) -> None:
    """Takes those of the donor's weights that have the same name here."""
    given = named_weights(donor)
    for name, weight in named_weights(model).items():
        if name in given:
            weight.assign(given[name])


def average(model: TextModel, relatives: Sequence[TextModel]) -> None:
    """Takes the mean of its weights and theirs: its parent's, or other runs' from that parent.

    A run forgets some kinds of text as it learns others, and the mean often has the best of each.
    """
    weights = zip(*(each.get_weights() for each in (model, *relatives)), strict=True)
    model.set_weights([np.mean(values, 0) for values in weights])


def limit_kernels(model: TextModel, size: float) -> None:
    """Shrinks each normalised kernel to a root mean square of `size`, and keeps the model's maps.

    An optimiser's steps have a fixed size, so the large kernels of some backbones barely learn.
    """
    for layer in model.layers:
        if type(layer) is keras.layers.Conv2D and not layer.use_bias:
            norm = only_reader(model, layer)
            factor = min(1, size / float(np.sqrt(np.mean(layer.kernel.numpy() ** 2))))
            if isinstance(norm, keras.layers.BatchNormalization):
                layer.kernel.assign(layer.kernel * factor)
                norm.moving_mean.assign(norm.moving_mean * factor)
                norm.moving_variance.assign(norm.moving_variance * factor**2)


def freeze(model: TextModel, pattern: str) -> None:
    """Stops training the layers whose names start with a regular expression."""
    for layer in model.layers:
        layer.trainable = not re.match(pattern, layer.name)


def adamw(learning_rate: float) -> keras.Optimizer:
    return _decaying_kernels(keras.optimizers.AdamW(learning_rate, weight_decay=0.05, beta_2=0.99))


def muon(learning_rate: float, head_factor: float = 1.0) -> keras.Optimizer:
    """It takes the same rates as `adamw`. Heads, biases and norms learn `head_factor` as fast."""
    decays = {"weight_decay": 0.05, "adam_weight_decay": 0.05}
    return _decaying_kernels(
        ConvolutionMuon(learning_rate, adam_beta_2=0.99, adam_lr_ratio=head_factor, **decays)
    )


def _decaying_kernels(optimizer: keras.Optimizer) -> keras.Optimizer:
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    return optimizer
