"""Faults that the user can put right, each worded to stand alone on one line."""

import sys
from importlib.util import find_spec


class TextDetError(Exception):
    """Base of every fault that the command line prints without a traceback."""


class PictureError(TextDetError, ValueError):
    """A picture or a video is missing, broken or of a kind that cannot be read."""


class LabelError(TextDetError, ValueError):
    """A data set or a label file is missing or malformed."""


class ModelError(TextDetError, ValueError):
    """A model is unknown, broken or not one of ours."""


class OutputError(TextDetError):
    """A result cannot be written where it was asked for without destroying something."""


class ExportError(TextDetError, ValueError):
    """An export was asked for in a way that cannot work, or came out wrong."""


class NoDeviceError(TextDetError, RuntimeError):
    """A model needs a GPU that this machine lacks."""


class MissingExtraError(TextDetError, ImportError):
    """An optional part of the package is not installed."""


def require(purpose: str, extra: str, *modules: str) -> None:
    """Raises unless `modules`, which `extra` installs, are all there."""
    for module in modules:
        if find_spec(module) is None:
            too_old = module == "keras" and sys.version_info < (3, 11)
            raise MissingExtraError(
                f"{purpose} needs {module}: install keras-textdet with its '{extra}' extra"
                + ", on Python 3.11 or later" * too_old
            )


def require_keras(purpose: str) -> None:
    require(purpose, "train", "keras")
