"""Files that appear whole or not at all, and a lock that keeps two runs apart."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from keras_textdet.errors import OutputError


@contextmanager
def whole_file(path: Path, sync: bool = True) -> Iterator[Path]:
    """A hidden path to write to, which takes the place of `path` unless the block raises.

    With `sync` it is on the disk first, so that not even a power cut leaves a part of it.
    """
    if _is_device(path):
        yield path
        return
    target = path.resolve()  # through a link, so that the link survives
    partial = _beside(target, "partial", path.suffix)
    with blaming(path, partial):
        target.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)  # left by a run that was killed
        try:
            yield partial
            if sync:
                with partial.open("r+b") as file:
                    os.fsync(file.fileno())
            with suppress(OSError):  # there is no earlier file, or this disk has no permissions
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes, sync: bool = True) -> None:
    with whole_file(path, sync) as partial:
        partial.write_bytes(content)


def append_whole(path: Path, content: bytes) -> None:
    """Adds all of `content` to the end of a file, or none of it."""
    size = path.stat().st_size if path.exists() else 0
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        with suppress(OSError):
            os.truncate(path, size)
        error.filename = str(path)
        raise


@contextmanager
def locked(path: Path, is_folder: bool = True) -> Iterator[None]:
    """Raises if another run is writing to `path`, which need not exist yet.

    The lock ends with its process. Its file goes afterwards, as do new folders that stayed empty.
    """
    if _is_device(path):
        yield
        return
    import filelock  # not at the top: it would slow every start

    target = path.resolve()
    marker = target / ".textdet.lock" if is_folder else _beside(target, "textdet", ".lock")
    new_folders = [folder for folder in marker.parents if not folder.exists()]
    lock = filelock.FileLock(marker)
    with blaming(path, marker):
        marker.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise OutputError(
                f"{path}: another run is writing here; wait for it, or name another place"
            ) from None
    try:
        yield
    finally:
        # While it is held, or it might be the next run's. On Windows, releasing removes it.
        with suppress(OSError):
            marker.unlink()
        lock.release()
        with suppress(OSError):
            for folder in new_folders:
                folder.rmdir()


def _beside(path: Path, purpose: str, suffix: str) -> Path:
    """Its name is a digest, since the file's own may be as long as a name can be."""
    return path.with_name(f".{purpose}-{zlib.crc32(os.fsencode(path.name)):08x}{suffix}")


def _is_device(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which can be neither replaced nor locked."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def blaming(path: Path, hidden: Path) -> Iterator[None]:
    """A full disk's error names no file, and a hidden file's name would mean nothing."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and str(error.filename) != str(hidden):
            raise
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
