"""The folder of one training run."""

import atexit
import json
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from keras_textdet.contract import FORMAT_VERSION
from keras_textdet.errors import OutputError
from keras_textdet.media.saving import locked, write_whole

_locks: dict[Path, ExitStack] = {}


class RunFolder:
    """Names a run's files, and refuses a folder where they would replace another run's.

    `settings` are what makes a run the same run: anything that JSON can hold, or paths.
    """

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.path, self.model, self.checkpoint = path, path / "model.keras", path / "checkpoint.npz"
        self.log, self.tensorboard = path / "log.jsonl", path / "tensorboard"
        self._record = path / "run.json"
        self._settings = json.loads(json.dumps(settings, default=str))
        self._refuse_another_run()

    def claim(self) -> None:
        """Keeps other processes out until `release`, or until this one ends."""
        if (path := self.path.resolve()) not in _locks:  # a `fit` that failed here still holds it
            lock = ExitStack()
            lock.enter_context(locked(self.path))
            _locks[path] = lock
            atexit.register(lock.close)
        record = {"format_version": FORMAT_VERSION, "settings": self._settings}
        write_whole(self._record, json.dumps(record, indent=2).encode())

    def release(self) -> None:
        _locks.pop(self.path.resolve(), ExitStack()).close()

    def _refuse_another_run(self) -> None:
        trained = [path for path in (self.model, self.checkpoint, self.log) if path.exists()]
        if not trained and not self._record.exists():
            return
        try:
            record = json.loads(self._record.read_bytes())
            version, before = record["format_version"], dict(record["settings"])
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            name = [*trained, self._record][0].name
            raise OutputError(f"{self.path}: already holds a {name}; name a new folder") from None
        if version > FORMAT_VERSION:
            raise OutputError(f"{self.path}: is from a later release; upgrade keras-textdet")
        for name in before | self._settings if trained else ():
            if before.get(name) != self._settings.get(name):
                raise OutputError(
                    f"{self.path}: holds a different run, whose {name} is {before.get(name)} and "
                    f"not {self._settings.get(name)}; name a new folder"
                )
