"""Saved detections in ICDAR's form: `res_NAME.txt` files in a folder or a zip."""

import logging
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from keras_textdet.arrays import Polygon
from keras_textdet.datasets import icdar
from keras_textdet.datasets.labels import Dataset
from keras_textdet.datasets.rows import parse_rows
from keras_textdet.errors import LabelError
from keras_textdet.media.files import visible_files

log = logging.getLogger(__name__)
_FILE_NAME = re.compile(r"res_(.+)\.txt", re.IGNORECASE)


def read_predictions(path: Path, dataset: Dataset) -> list[list[Polygon]]:
    """The quads for each photo of a data set. As for the organisers, no file means no boxes."""
    quads: dict[str, list[Polygon]] = {}
    for photo_name, file_name, content in _result_files(path):
        if photo_name in quads:
            raise LabelError(f"{file_name}: a second file of predictions for {photo_name}")
        quads[photo_name] = [r.polygon for r in parse_rows(content, file_name, icdar.parse_row)]
    names = [photo.path.stem for photo in dataset]
    if not quads.keys() & names:
        raise LabelError(f"{path}: no predictions for these photos, such as res_{names[0]}.txt")
    if missing := set(names) - quads.keys():
        log.warning("%d photos have no file of predictions, and count as no boxes", len(missing))
    if extra := quads.keys() - set(names):
        log.warning("%d files of predictions are for other photos, and are not scored", len(extra))
    return [quads.get(name, []) for name in names]


def _result_files(path: Path) -> Iterator[tuple[str, str, bytes]]:
    if path.is_dir():
        for file in visible_files(path):
            if match := _FILE_NAME.fullmatch(file.name):
                yield match[1], str(file), file.read_bytes()
        return
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                if match := _FILE_NAME.fullmatch(PurePosixPath(member.replace("\\", "/")).name):
                    yield match[1], f"{path}/{member}", archive.read(member)
    except FileNotFoundError:
        raise LabelError(f"{path}: no such file or folder") from None
    except zipfile.BadZipFile as error:
        raise LabelError(f"{path}: neither a folder nor a whole zip ({error})") from None
