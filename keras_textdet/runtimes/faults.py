"""One line for whatever stops a model file from opening or running."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keras_textdet.arrays import Maps, Pixels
from keras_textdet.contract import Runtime
from keras_textdet.errors import ModelError
from keras_textdet.heads import HEADS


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
            f"{path}: damaged, cut short, or not exported by keras-textdet; "
            "copy it again, or make it with `textdet export`"
        ) from error


class Guarded:
    """A damaged file may open, and then fail to run or give other maps than its contract's."""

    def __init__(self, runtime: Runtime, path: Path) -> None:
        self.runtime, self.contract, self._path = runtime, runtime.contract, path
        if self.contract.head not in HEADS:
            raise ModelError(
                f"{path}: this release has no head {self.contract.head!r}; upgrade keras-textdet"
            )
        self._channels = {"score": 1} | HEADS[self.contract.head].CHANNELS

    def __call__(self, pixels: Pixels) -> Maps:
        with reading(self._path):
            maps = self.runtime(pixels)
            rows, columns = (side // self.contract.stride for side in pixels.shape[:2])
            for name, channels in self._channels.items():
                if maps[name].shape != (rows, columns, channels):
                    raise ValueError(f"{name} has the shape {maps[name].shape}")
        return maps
