"""Finding files in folders, and telling their kinds apart."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

PICTURE_SUFFIXES = frozenset(
    ".avif .bmp .gif .heic .heif .jfif .jp2 .jpeg .jpg .pbm .pgm .png .ppm .tif .tiff .webp".split()
)
VIDEO_SUFFIXES = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv".split()
)
_HEADER_BYTES = 1024


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_source_code(path: Path) -> bool:
    """TypeScript shares its extensions with transport streams, which soon have a zero byte."""
    if path.suffix.lower() not in (".ts", ".mts") or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        return b"\0" not in file.read(_HEADER_BYTES)
    return False


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def is_document(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def is_pdf(source: Path | bytes) -> bool:
    """By its content, whatever its name."""
    if isinstance(source, Path):
        if not source.is_file():  # what is read from a pipe cannot be read again
            return False
        with source.open("rb") as file:
            source = file.read(_HEADER_BYTES)
    # Text may come before the header. A picture that only mentions one has a zero byte first.
    before, header, _ = source[:_HEADER_BYTES].partition(b"%PDF-")
    return bool(header) and b"\0" not in before


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts img_2 before img_10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", name))]


def visible_files(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file under a folder, in natural order, but for hidden ones such as macOS leaves."""
    if not folder.is_dir() or (real := folder.resolve()) in _above:  # a link back up
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: natural_order(entry.name)):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from visible_files(folder / entry.name, _above | {real})
        else:
            yield folder / entry.name
