"""Sources as typed, to the pictures, documents, videos and streams that they stand for."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Literal

from keras_textdet.media.addresses import is_live, public_name
from keras_textdet.media.files import (
    is_document,
    is_pdf,
    is_picture,
    is_source_code,
    is_video,
    visible_files,
)

Kind = Literal["picture", "pdf", "video", "live", "empty folder"]
STILL_KINDS = ("picture", "pdf")


@dataclass(frozen=True)
class Input:
    source: str | int
    kind: Kind
    output_name: Path  # relative, and different for different files

    @property
    def name(self) -> str:
        """Safe to show: it holds no password."""
        return public_name(self.source)


class Mirror:
    """Names that keep the folders below the one that all share, so equal names stay apart.

    Folders on several Windows drives share none, so each drive gets a folder of its own.
    """

    def __init__(self, folders: Iterable[PurePath]) -> None:
        self._roots: dict[PurePath, PurePath] = {}
        for folder in folders:
            root = self._roots.get(drive := folder.parents[-1] if folder.name else folder, folder)
            self._roots[drive] = next(filter(folder.is_relative_to, (root, *root.parents)))

    def name(self, path: PurePath) -> Path:
        """For an absolute path, which lies outside the folders only if there is no such file."""
        root = next(filter(path.is_relative_to, self._roots.values()), path.anchor)
        drive = path.drive.strip("\\?:").replace("\\", "-") if len(self._roots) > 1 else ""
        return Path(drive, *path.relative_to(root).parts)


def expand(sources: Sequence[str], skipped_folders: Iterable[Path] = ()) -> list[Input]:
    """Folders are searched to any depth, except for `skipped_folders` inside them."""
    skipped = [folder.resolve() for folder in skipped_folders]
    paths = [_absolute(s) for s in sources if os.path.exists(s) and not is_live(s)]
    mirror = Mirror({path if path.is_dir() else path.parent for path in paths})
    start = time.strftime("%Y-%m-%d-%H%M%S")

    def file_input(path: str) -> Input:
        return Input(path, _kind(Path(path)), mirror.name(_absolute(path)))

    inputs: list[Input] = []
    for number, source in enumerate(sources, 1):
        if source.isdecimal() and not os.path.exists(source):
            inputs.append(Input(int(source), "live", Path(f"camera-{source}-{start}.mp4")))
        elif is_live(source):
            inputs.append(Input(source, "live", Path(f"stream-{number}-{start}.mp4")))
        elif os.path.isdir(source):
            found = [file_input(str(path)) for path in _media_files(Path(source), skipped)]
            inputs += found or [Input(source, "empty folder", Path())]
        else:
            inputs.append(file_input(source or os.curdir))
    return inputs


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(path))


def _kind(path: Path) -> Kind:
    if is_video(path):
        return "video"
    with suppress(OSError):  # reading it as a picture will report that
        if not is_picture(path) and is_pdf(path):
            return "pdf"
    return "picture"


def _media_files(folder: Path, skipped: list[Path]) -> Iterator[Path]:
    real = folder.resolve()
    inside = [folder / other.relative_to(real) for other in skipped if real in other.parents]
    for path in visible_files(folder):
        is_media = is_picture(path) or is_video(path) or is_document(path)
        if is_media and not is_source_code(path) and not any(map(path.is_relative_to, inside)):
            yield path
