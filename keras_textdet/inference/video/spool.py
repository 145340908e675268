"""A stack on disk, so that a long video's notes take no memory."""

import os
import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

Item = TypeVar("Item")
_LENGTH_BYTES = 8


class Spool(Generic[Item]):
    """Its file has no name, and goes with the process. A run of one object is stored once."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._top: Item | None = None
        self._repeats = 0

    def push(self, item: Item) -> None:
        if self._repeats and item is not self._top:
            content = pickle.dumps((self._top, self._repeats))
            self._file.write(content + len(content).to_bytes(_LENGTH_BYTES, "big"))
            self._repeats = 0
        self._top, self._repeats = item, self._repeats + 1

    def drain(self) -> Iterator[Item]:
        """From the last to the first, freeing the disk as it goes."""
        while True:
            yield from (self._top for _ in range(self._repeats))  # type: ignore[misc]
            if not self._file.seek(0, os.SEEK_END):
                return
            end = self._file.seek(-_LENGTH_BYTES, os.SEEK_END)
            start = self._file.seek(end - int.from_bytes(self._file.read(_LENGTH_BYTES), "big"))
            self._top, self._repeats = pickle.loads(self._file.read(end - start))
            self._file.truncate(start)

    def close(self) -> None:
        self._file.close()
