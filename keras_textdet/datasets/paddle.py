"""PaddleOCR and PPOCRLabel: a photo's path, a tab and a JSON list of boxes, one photo to a row."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from keras_textdet.datasets.entries import DONT_CARE, Entry, faults_at, flag, outline
from keras_textdet.datasets.fields import unquoted
from keras_textdet.datasets.labels import Region
from keras_textdet.datasets.pairing import relative
from keras_textdet.datasets.rows import read_rows
from keras_textdet.errors import LabelError

FILE_NAME = "Label.txt"  # PPOCRLabel's, which lies among the photos
MARK = rb'\.\w+"?\s+"?\[\s*(\{|\])'  # a path's suffix, and the start of its list
_CHECKED_PHOTOS = "fileState.txt"
_NO_TRANSCRIPTION = "TEMPORARY"  # as PPOCRLabel marks a new box
_ROW = re.compile(r'(.+?)\s+("?\[\s*(?:\{.*|\]"?))')


def read(path: Path) -> Iterator[Entry]:
    from_the_tool = path.name.casefold() == FILE_NAME.casefold()
    listed = set()
    for origin, row in read_rows(path.read_bytes(), str(path)):
        if not (match := _ROW.fullmatch(row)):
            raise LabelError(
                f"{origin}: expected a photo's path, a tab and a list of boxes; found {row[:80]!r}"
            )
        with faults_at(origin):
            boxes = enumerate(json.loads(unquoted(match[2])), 1)
            regions = tuple(_region(item, f"{origin}, box {number}") for number, item in boxes)
        name = PureWindowsPath(photo := unquoted(match[1])).name
        # The tool starts each path with the name that the folder had at the time.
        if from_the_tool and not (path.parent / photo).exists() and (path.parent / name).exists():
            photo = name
        listed.add(name)
        yield Entry(photo, regions, origin)
    # The tool leaves out photos without text, but lists all that were checked.
    if from_the_tool and (checked := path.with_name(_CHECKED_PHOTOS)).exists():
        for origin, row in read_rows(checked.read_bytes(), str(checked)):
            if (name := PureWindowsPath(row.split("\t")[0]).name) not in listed:
                listed.add(name)
                yield Entry(name, (), origin)


def _region(item: dict[str, Any], origin: str) -> Region:
    text = str(item.get("transcription") or "").strip()
    ignored = text in (DONT_CARE, "*") or flag(item, "difficult")
    text = "" if text == _NO_TRANSCRIPTION else text
    return Region(outline(item["points"]), text, ignored, origin=origin)


def as_text(path: Path, photo: Path, regions: Iterable[Region]) -> str:
    """The photo's row in the label file at `path`."""
    folder = path.parent.resolve()
    name = relative(photo.parent.resolve() / photo.name, folder)
    if name.parent == Path() and path.name == FILE_NAME:
        name = folder.name / name
    if re.search(r"[\t\r\n\ud800-\udfff]", str(name)):
        raise LabelError(f"{photo}: this format needs a name in UTF-8, with no tab or line break")
    boxes = [
        {
            "transcription": DONT_CARE if region.ignored else region.text or _NO_TRANSCRIPTION,
            "points": region.polygon.round().astype(int).tolist(),
            "difficult": False,
        }
        for region in regions
    ]
    return f"{name.as_posix()}\t{json.dumps(boxes, ensure_ascii=False)}\n"
