"""Finding the photo that a label file means."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path, PurePath, PurePosixPath

from keras_textdet.errors import LabelError

_HALVES = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_HALVES |= dict.fromkeys(("val", "valid", "validation"), "val")


@lru_cache(1024)
def half_named(path: str) -> str | None:
    """The last of "train", "val" and "test" that a path speaks of."""
    words = reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path))
    return next((_HALVES[word.lower()] for word in words if word.lower() in _HALVES), None)


def as_path(name: str) -> PurePosixPath:
    """A path from a label file, which may have been saved on Windows."""
    return PurePosixPath(name.replace("\\", "/"))


class Album:
    """The photos under `root`, by name. `paths` is not gone through until it must be."""

    def __init__(self, root: Path, paths: Iterable[Path]) -> None:
        self._root, self._paths = root, paths
        self.folder_of = lru_cache(None)(self._folder_of)

    @cached_property
    def by_name(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for path in self._paths:
            by_name[path.stem.casefold()].append(path)
        return dict(by_name)

    def _folder_of(self, folder: Path) -> PurePath:
        return PurePath(os.path.relpath(folder, self._root))

    def named_by(self, label_file: Path, name: str) -> Path | None:
        """The photo at a path that a label file gives or, if it has moved, the likeliest."""
        named, folder = as_path(name), label_file.parent
        if (path := folder / named).is_file():
            return _without_dots(path)
        if len(named.parts) > 1 and (path := folder / ".." / named).is_file():
            return _without_dots(path)
        if len(named.parts) == 1:
            named = self.folder_of(folder).as_posix() / named
        return self.likeliest(named, half_named(label_file.stem), same_suffix=True)

    def likeliest(
        self, named: PurePath, half: str | None = None, same_suffix: bool = False
    ) -> Path | None:
        """The photo of that name whose folders are most like its own, and never in another half."""
        own_half, folders = half_named(str(named.parent)), set(named.parent.parts)
        likeness = {}
        for path in self.by_name.get(named.stem.casefold(), ()):
            folder = self.folder_of(path.parent)
            its_half = half_named(str(folder))
            if not own_half or not its_half or own_half == its_half:
                likeness[path] = (
                    its_half == (own_half or half),
                    len(folders & set(folder.parts)),
                    -len(folder.parts),
                    path.stem == named.stem,
                    same_suffix and path.suffix.lower() == named.suffix.lower(),
                )
        ranked = sorted(likeness, key=likeness.__getitem__, reverse=True)
        if len(ranked) > 1 and likeness[ranked[0]] == likeness[ranked[1]]:
            raise LabelError(f"{ranked[0]} and {ranked[1]} share a name; rename one of them")
        return ranked[0] if ranked else None


def _without_dots(path: Path) -> Path:
    if ".." not in path.parts:
        return path
    short = Path(os.path.normpath(path))  # wrong if it steps out of a link
    return short if short.is_file() and short.samefile(path) else path.parent.resolve() / path.name
