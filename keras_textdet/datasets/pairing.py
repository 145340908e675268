"""Finding the photo that a label file means."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path, PurePath, PurePosixPath

from keras_textdet.errors import LabelError
from keras_textdet.media.addresses import public_name

_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_SPLITS |= dict.fromkeys(("val", "valid", "validation"), "val")


@lru_cache(1024)
def split_named(path: str) -> str | None:
    """The last of "train", "val" and "test" that a path speaks of."""
    words = reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path))
    return next((_SPLITS[word.lower()] for word in words if word.lower() in _SPLITS), None)


def existing(source: str | os.PathLike[str]) -> Path:
    """A URL given by mistake may hold a password, which the message leaves out."""
    if not os.path.exists(source):
        raise LabelError(f"{public_name(os.fspath(source))}: no such file or folder")
    return Path(source)


def relative(path: Path, start: Path) -> Path:
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:  # on Windows, no relative path leads to another drive
        return path.absolute()


def name_key(name: str) -> str:
    """Names match in any letter case, and with accents as macOS stores them."""
    return unicodedata.normalize("NFC", name).casefold()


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
            by_name[name_key(path.stem)].append(path)
        return dict(by_name)

    def _folder_of(self, folder: Path) -> PurePath:
        return relative(folder, self._root)

    def named_by(self, label_file: Path, name: str) -> Path | None:
        """The photo at a path that a label file gives or, if it has moved, the likeliest."""
        named, folder = as_path(name), label_file.parent
        if (path := folder / named).is_file():
            return _without_dots(path)
        if len(named.parts) > 1 and (path := folder / ".." / named).is_file():
            return _without_dots(path)
        if len(named.parts) == 1:
            named = self.folder_of(folder).as_posix() / named
        return self.likeliest(named, split_named(label_file.stem), same_suffix=True)

    def likeliest(
        self, named: PurePath, split: str | None = None, same_suffix: bool = False
    ) -> Path | None:
        """The photo of that name whose folders are most like its own, never in another split."""
        own_split, folders = split_named(str(named.parent)), set(named.parent.parts)
        likeness = {}
        for path in self.by_name.get(name_key(named.stem), ()):
            folder = self.folder_of(path.parent)
            its_split = split_named(str(folder))
            if not own_split or not its_split or own_split == its_split:
                likeness[path] = (
                    its_split == (own_split or split),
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
