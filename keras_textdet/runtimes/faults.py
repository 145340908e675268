"""One line for whatever stops a model file from opening."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keras_textdet.errors import ModelError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from None
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # each library has faults of its own for a damaged file
        raise ModelError(
            f"{path}: cut short, or not exported by keras-textdet; "
            "copy it again, or make it with `textdet export`"
        ) from error
