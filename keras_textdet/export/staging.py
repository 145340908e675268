"""An export reaches its path whole and checked, or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from keras_textdet.errors import OutputError
from keras_textdet.runtimes.saved_model import CONTRACT_PATH

SAVED_MODEL_FILES = (
    "saved_model.pb",
    "fingerprint.pb",
    "variables/variables.*",
    CONTRACT_PATH.as_posix(),
    ".DS_Store",
)


@contextmanager
def staged(out: Path, is_folder: bool) -> Iterator[Path]:
    """A path to write to, which takes the place of `out` unless the block raises."""
    _refuse_to_destroy(out, is_folder)
    suffix, out = out.suffix, out.resolve()  # through a link, so that the link survives
    out.parent.mkdir(parents=True, exist_ok=True)
    # Beside `out`, since only a rename within one file system is atomic.
    with tempfile.TemporaryDirectory(prefix=".textdet-", dir=out.parent) as folder:
        new, old = Path(folder, f"new{suffix}"), Path(folder, "old")
        yield new
        try:
            if out.is_dir():
                out.rename(old)
            new.replace(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)


def _refuse_to_destroy(out: Path, is_folder: bool) -> None:
    if not out.exists():
        return
    if out.is_dir() != is_folder:
        found, needed = ("file", "folder") if is_folder else ("folder", "file")
        raise OutputError(f"{out}: is a {found}, and this export is a {needed}; name another path")
    if is_folder and out.samefile(Path.cwd()):
        raise OutputError(f"{out}: is the working folder; name a new folder inside it")
    for path in out.rglob("*") if is_folder else ():
        name = path.relative_to(out)
        if not path.is_dir() and not any(map(name.match, SAVED_MODEL_FILES)):
            raise OutputError(f"{out}: holds {name}, which would be lost; name a new folder")
