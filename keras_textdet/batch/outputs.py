"""Where each copy and crop goes, so that none replaces an input, another output or a kept file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from keras_textdet.batch.inputs import Input
from keras_textdet.errors import OutputError

Purpose = Literal["draw", "redact", "crops"]
# The suffixes that a copy keeps. Any other name gets the first one added.
_SUFFIXES = {"picture": (".png", ".jpg", ".jpeg", ".bmp"), "pdf": (".pdf",)}
_VIDEO_SUFFIXES = (".mp4",)
_PAGE_NAME = re.compile(r"(.+)-page\d{4,}\.png", re.DOTALL)
_CROP_NAME = re.compile(r"(.+?)(?:-(?:page|frame)\d{4,})?-\d{4,}\.png", re.DOTALL)


class Outputs:
    """Files that are already in `folders` are kept, unless `overwrite` is set."""

    def __init__(
        self, inputs: Iterable[Input], folders: Mapping[Purpose, Path], overwrite: bool
    ) -> None:
        self._inputs = {_identity(item.source) for item in inputs if item.kind != "live"}
        self.folders, self.overwrite = folders, overwrite
        self._owners: dict[str, tuple[Path, Purpose]] = {}
        self._surplus: dict[Path, set[Path]] = {}

    def plan(self, inputs: Sequence[Input]) -> tuple[list[Input], list[str]]:
        """The inputs whose outputs may be written, each once, and why the others' may not."""
        if not self.folders:
            return list(inputs), []
        accepted, kept, listing = [], [], cache(_numbered_files)
        for item in inputs:
            if item.kind == "empty folder":
                accepted.append(item)
                continue
            if item.output_name in self._surplus:
                continue
            numbered, copies = [], []
            for purpose, folder in self.folders.items():
                pattern = _CROP_NAME if purpose == "crops" else _PAGE_NAME
                files = listing(folder / item.output_name.parent, pattern)
                numbered += files.get(item.output_name.name, [])
                if purpose != "crops" and (copy := self._path(item, purpose)).exists():
                    copies.append(copy)
            self._surplus[item.output_name] = {p for p in numbered if not self._is_input(p)}
            earlier = [path for path in copies + numbered if not self._is_input(path)]
            if earlier and not self.overwrite:
                kept.append(earlier[0])
            else:
                accepted.append(item)
        return accepted, [kept_message(kept, "another folder")] if kept else []

    def claim_copies(self, item: Input, part: str = "") -> dict[Purpose, Path]:
        """All at once, so that a clash never leaves a drawing where a redaction is expected."""
        return {key: self.claim(item, key, part) for key in self.folders if key != "crops"}

    def claim(self, item: Input, purpose: Purpose, part: str = "") -> Path:
        """A path named after the input, with `part` for one of several files."""
        path, owner = self._path(item, purpose, part), (item.output_name, purpose)
        self.protect_inputs(path)
        # Crops are too many to remember, and their numbers keep them apart.
        look_up = self._owners.get if purpose == "crops" else self._owners.setdefault
        if look_up(os.path.realpath(path), owner) != owner:
            raise OutputError(f"{path}: already holds another output; give each its own folder")
        if path.exists() and not self.overwrite:
            raise OutputError(kept_message([path], "another folder"))
        self._surplus[item.output_name].discard(path)
        return path

    def remove_surplus(self, item: Input) -> None:
        """Removes the crops and pages that an earlier run made of a file, and this one did not."""
        for path in self._surplus.pop(item.output_name, ()):
            if os.path.realpath(path) not in self._owners:
                path.unlink(missing_ok=True)

    def protect_inputs(self, path: Path) -> None:
        if self._is_input(path):
            raise OutputError(f"{path}: is an input, and is not overwritten; give another folder")

    def _is_input(self, path: Path) -> bool:
        return path.is_file() and _identity(path) in self._inputs

    def _path(self, item: Input, purpose: Purpose, part: str = "") -> Path:
        name, suffixes = item.output_name.name, _SUFFIXES.get(item.kind, _VIDEO_SUFFIXES)
        if part:
            name = f"{name}{part}.png"
        elif item.output_name.suffix.lower() not in suffixes:
            name += suffixes[0]
        return self.folders[purpose] / item.output_name.parent / name


def kept_message(paths: Sequence[Path], elsewhere: str) -> str:
    others = f" and {len(paths) - 1} more" if paths[1:] else ""
    return f"kept what is already in {paths[0]}{others}; give {elsewhere}, or --overwrite"


def _numbered_files(folder: Path, pattern: re.Pattern[str]) -> dict[str, list[Path]]:
    """By the name of the input that each was made of."""
    files = defaultdict(list)
    for name in sorted(os.listdir(folder)) if folder.is_dir() else ():
        if match := pattern.fullmatch(name):
            files[match[1]].append(folder / name)
    return files


def _identity(path: str | int | Path) -> tuple[int, int] | None:
    """Equal for every name of one file, links included."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
