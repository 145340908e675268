"""Sources as typed, to the pictures, videos and streams that they stand for."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from keras_textdet.media.addresses import is_live, public_name
from keras_textdet.media.files import is_picture, is_video, visible_files


@dataclass(frozen=True)
class Input:
    source: str | int
    kind: Literal["picture", "video", "live", "empty folder"]
    output_name: Path  # relative, and different for different files

    @property
    def name(self) -> str:
        """Safe to show: it holds no password."""
        return public_name(self.source)


def expand(sources: Sequence[str], skipped_folders: Iterable[Path] = ()) -> list[Input]:
    """Folders are searched to any depth, except for `skipped_folders` inside them."""
    skipped = [folder.resolve() for folder in skipped_folders]
    paths = [Path(os.path.abspath(source)) for source in sources if os.path.exists(source)]
    # Outputs mirror the folders below this one, so equal names in different folders stay apart.
    root = os.path.commonpath([p if p.is_dir() else p.parent for p in paths] or [Path.cwd()])

    def file_input(path: str) -> Input:
        kind: Literal["picture", "video"] = "video" if is_video(Path(path)) else "picture"
        return Input(path, kind, Path(os.path.relpath(path, root)))

    inputs: list[Input] = []
    for number, source in enumerate(sources, 1):
        if source.isdecimal() and not os.path.exists(source):
            inputs.append(Input(int(source), "live", Path(f"camera-{source}.mp4")))
        elif is_live(source):
            inputs.append(Input(source, "live", Path(f"stream-{number}.mp4")))
        elif os.path.isdir(source):
            found = [file_input(str(path)) for path in _media_files(Path(source), skipped)]
            inputs += found or [Input(source, "empty folder", Path())]
        else:
            inputs.append(file_input(source or os.curdir))
    return inputs


def _media_files(folder: Path, skipped: list[Path]) -> Iterator[Path]:
    real = folder.resolve()
    inside = [folder / other.relative_to(real) for other in skipped if real in other.parents]
    for path in visible_files(folder):
        if (is_picture(path) or is_video(path)) and not any(map(path.is_relative_to, inside)):
            yield path
