"""Models by name and from files. Keras is imported only when one is asked for."""

import os
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

from keras_textdet.errors import ModelError, require_keras
from keras_textdet.zoo.cards import CARDS, DEFAULT_MODEL, Card

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

__all__ = ["CARDS", "DEFAULT_MODEL", "Card", "create_model", "load_model", "trained_file"]


def trained_file(name: str) -> Path:
    """The file that ships for a zoo name."""
    card = CARDS[name]
    if card.shipped is None:
        raise ModelError(f"{name} has no trained weights; train it with {card.recipe}")
    return card.shipped


def create_model(name: str = DEFAULT_MODEL, weights: str | None = "text") -> "TextModel":
    """A Keras model. `weights` is "text" (trained), "imagenet" (the backbone alone) or None."""
    if name not in CARDS:
        raise ModelError(f"no model is named {name!r}; the zoo has {', '.join(CARDS)}")
    if weights not in ("text", "imagenet", None):
        raise ModelError(f"weights must be 'text', 'imagenet' or None; received {weights!r}")
    if weights == "text":
        trained_file(name)
    if weights == "imagenet" and not CARDS[name].has_imagenet_weights:
        raise ModelError(f"no ImageNet weights fit {name}; give weights='text' or None")
    require_keras(f"building {name}")
    from keras_textdet import models
    from keras_textdet.zoo.float_weights import load_float_weights

    model: TextModel = CARDS[name].build(models, None if weights == "text" else weights)
    if weights == "text":
        load_float_weights(model, CARDS[name].float_weights)
    return model


def check_keras_file(path: str | os.PathLike[str]) -> None:
    """Raises for the faults that can be found without loading Keras."""
    if not os.path.isfile(path):
        raise ModelError(f"{path}: no such file")
    if not zipfile.is_zipfile(path):
        raise ModelError(f"{path}: cut short, or not a .keras file")


def load_model(path: str | os.PathLike[str]) -> "TextModel":
    """Opens a `.keras` file, in Keras's safe mode."""
    check_keras_file(path)
    require_keras(f"opening {path}")
    import keras

    from keras_textdet.models import TextModel

    try:
        model = keras.saving.load_model(path)
    except (KeyError, OSError, TypeError, ValueError, zipfile.BadZipFile) as error:
        reason = str(error).splitlines()[0][:200]
        raise ModelError(f"{path}: cannot be opened: {reason}") from error
    if not isinstance(model, TextModel):
        raise ModelError(f"{path}: a Keras model, but not one made by keras-textdet")
    return model
