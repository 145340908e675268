"""Records saved under `--out`, as JSON lines, subtitles, or labels to correct and train on."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from keras_textdet.batch.analysis import Record
from keras_textdet.batch.inputs import STILL_KINDS, Input
from keras_textdet.batch.outputs import Outputs, kept_message
from keras_textdet.datasets import Region, icdar, labelme, paddle
from keras_textdet.datasets.entries import outline
from keras_textdet.errors import OutputError
from keras_textdet.geometry.polygons import transform
from keras_textdet.media.headers import read_header
from keras_textdet.media.saving import append_whole, whole_file, write_whole
from keras_textdet.media.subtitles import SubtitleFormat

ResultFormat = Literal["jsonl", "icdar", "paddle", "labelme", "srt", "vtt"]
_FILE_FOR_ALL = {"jsonl": "detections.jsonl", "paddle": paddle.FILE_NAME}
_FILE_FOR_EACH = {"icdar": "res_{}.txt", "labelme": "{}.json", "srt": "{}.srt", "vtt": "{}.vtt"}


class Results:
    """`out` is the one file for all the records or, if `is_folder`, holds a file for each."""

    def __init__(self, out: Path, form: ResultFormat = "jsonl") -> None:
        self._is_subtitles = form in get_args(SubtitleFormat)
        self._is_one_video = self._is_subtitles and out.suffix.lower() == f".{form}"
        self.is_folder = form in _FILE_FOR_EACH and not self._is_one_video
        if self.is_folder and out.is_file():
            raise OutputError(f"{out}: is a file, but --format {form} needs a folder")
        if form in _FILE_FOR_ALL and (out.is_dir() or not (out.suffix or out.exists())):
            out = out / _FILE_FOR_ALL[form]
        self.out, self._form = out, form
        self._paths: dict[str, Path] = {}
        self._rows: Path | None = None  # where the one file is being written
        self._staging: ExitStack | None = None

    def plan(self, inputs: Sequence[Input], outputs: Outputs) -> tuple[list[Input], list[str]]:
        """The inputs that can be saved, and why the others cannot."""
        outputs.protect_inputs(self.out)
        # PPOCRLabel leaves an empty file in each folder that it opens.
        if self.out.is_file() and self.out.stat().st_size and not outputs.overwrite:
            raise OutputError(f"{self.out}: already exists; give another --out, or --overwrite")
        if self._form == "jsonl":
            return list(inputs), []
        if self._is_one_video and len(inputs) > 1:
            raise OutputError(f"{self.out}: holds one video's subtitles; for more, give a folder")
        accepted, refusals, kept = [], [], []
        owners: dict[Path, Input] = {}
        for item in inputs:
            if item.kind == "empty folder" or (self._is_subtitles and item.kind in STILL_KINDS):
                accepted.append(item)  # and reported in its turn
            elif item.kind != "picture" and not self._is_subtitles:
                other = "a PDF" if item.kind == "pdf" else "video"
                refusals.append(f"{item.name}: {self._form} labels are for photos, not {other}")
            elif (first := owners.setdefault(path := self._place(item), item)) is not item:
                if first.output_name != item.output_name:  # or else one photo, given twice
                    refusals.append(f"{item.name}: {first.name} shares its name; rename one")
            elif self.is_folder and path.exists() and not outputs.overwrite:
                kept.append(path)
            else:
                outputs.protect_inputs(path)
                self._paths[item.name] = path
                accepted.append(item)
        if kept:
            refusals.append(kept_message(kept, "another --out"))
        return accepted, refusals

    def _place(self, item: Input) -> Path:
        """A photo's own label file or, as if it were a path, its row in the one file."""
        if self._is_one_video:
            return self.out
        path = self.out / item.output_name
        if not self.is_folder or not item.output_name.name:
            return path
        return path.with_name(_FILE_FOR_EACH[self._form].format(path.stem))

    @contextmanager
    def saving(self, is_endless: bool) -> Iterator[None]:
        """The one file appears as the block ends. A live source has no end, so its file grows."""
        with ExitStack() as stack:
            self._staging = None if is_endless else stack
            yield

    def save(self, record: Record) -> None:
        """An `OSError` means that the one file is lost; any other fault is this record's alone."""
        if self._form == "jsonl":
            return self._append(json.dumps(record) + "\n")
        photo, path = Path(record["source"]), self._paths[record["source"]]
        if self._is_subtitles:
            return write_whole(path, record["subtitles"].encode())
        if "page" in record:
            raise OutputError(f"{photo}: {self._form} labels cannot tell its pages apart")
        regions = [_region(box) for box in record["boxes"]]
        if self._form == "paddle":
            return self._append(paddle.as_text(self.out, photo, regions))
        if self._form == "labelme":
            text = labelme.as_text(path, photo, (record["width"], record["height"]), regions)
        else:  # ICDAR's coordinates take no notice of EXIF orientation
            to_stored = np.linalg.inv(read_header(photo).turning())
            stored = (replace(r, polygon=outline(transform(r.polygon, to_stored))) for r in regions)
            text = icdar.as_text(stored)
        write_whole(path, text.encode())

    def _append(self, row: str) -> None:
        """Nothing is replaced until there is a first result to put in its place."""
        if self._rows is None and self._staging is not None:
            self._rows = self._staging.enter_context(whole_file(self.out))
        if self._rows is None:
            write_whole(self.out, row.encode())
            self._rows = self.out
        else:
            append_whole(self._rows, row.encode())


def _region(box: dict[str, Any]) -> Region:
    return Region(np.array(box.get("polygon", box["quad"]), np.float32), box.get("text", ""))
