"""Records saved under `--out`, as JSON lines or as labels to correct and train on."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from keras_textdet.batch.inputs import Input
from keras_textdet.batch.outputs import Outputs
from keras_textdet.datasets import Region, icdar, labelme, paddle
from keras_textdet.datasets.entries import outline
from keras_textdet.errors import OutputError
from keras_textdet.geometry.polygons import transform
from keras_textdet.media.headers import read_header

Record = dict[str, Any]  # one JSON line
ResultFormat = Literal["jsonl", "icdar", "paddle", "labelme"]
_FILE_FOR_ALL = {"jsonl": "detections.jsonl", "paddle": paddle.FILE_NAME}
_FILE_FOR_EACH = {"icdar": "res_{}.txt", "labelme": "{}.json"}
_ADVICE = "give another --out, or --overwrite"


class Results:
    """Files that are already there are kept, unless `overwrite` is set."""

    def __init__(self, out: Path, form: ResultFormat = "jsonl", overwrite: bool = False) -> None:
        if form in _FILE_FOR_ALL and (out.is_dir() or not (out.suffix or out.exists())):
            out = out / _FILE_FOR_ALL[form]
        if form in _FILE_FOR_EACH and out.is_file():
            raise OutputError(f"{out}: is a file, but {form} labels need a folder")
        # PPOCRLabel leaves an empty file in each folder that it opens.
        if out.is_file() and out.stat().st_size and not overwrite:
            raise OutputError(f"{out}: already exists; {_ADVICE}")
        self._out, self._form, self._overwrite = out, form, overwrite
        self._paths: dict[str, Path] = {}
        self._started = False

    def plan(self, inputs: Sequence[Input], outputs: Outputs) -> tuple[list[Input], list[str]]:
        """The inputs that can be saved, and why the others cannot."""
        outputs.protect_inputs(self._out)
        if self._form == "jsonl":
            return list(inputs), []
        accepted, refusals, kept = [], [], []
        owners: dict[Path, Input] = {}
        for item in inputs:
            if item.kind == "empty folder":
                accepted.append(item)
            elif item.kind != "picture":
                refusals.append(f"{item.name}: {self._form} labels are for photos, not video")
            elif (first := owners.setdefault(path := self._place(item), item)) is not item:
                if first.output_name != item.output_name:  # or else one photo, given twice
                    refusals.append(f"{item.name}: {first.name} shares its name; rename one")
            elif path.exists() and not self._overwrite:
                kept.append(path)
            else:
                outputs.protect_inputs(path)
                self._paths[item.name] = path
                accepted.append(item)
        if kept:
            others = f" and {len(kept) - 1} more" if kept[1:] else ""
            refusals.append(f"kept the labels already in {kept[0]}{others}; {_ADVICE}")
        return accepted, refusals

    def _place(self, item: Input) -> Path:
        """A photo's own label file or, as if it were a path, its row in the one file."""
        path = self._out / item.output_name
        if self._form in _FILE_FOR_ALL:
            return path
        return path.with_name(_FILE_FOR_EACH[self._form].format(path.stem))

    def save(self, record: Record) -> None:
        if self._form == "jsonl":
            return self._append(json.dumps(record) + "\n")
        photo, path = Path(record["source"]), self._paths[record["source"]]
        if "page" in record:
            raise OutputError(f"{photo}: {self._form} labels cannot tell its pages apart")
        regions = [Region(np.array(box["quad"], np.float32)) for box in record["boxes"]]
        if self._form == "paddle":
            return self._append(paddle.as_text(self._out, photo, regions))
        if self._form == "labelme":
            text = labelme.as_text(path, photo, (record["width"], record["height"]), regions)
        else:  # ICDAR's coordinates take no notice of EXIF orientation
            unturning = np.linalg.inv(read_header(photo).turning())
            text = icdar.as_text(Region(outline(transform(r.polygon, unturning))) for r in regions)
        _write(path, text, "w" if self._overwrite else "x")

    def _append(self, text: str) -> None:
        """Nothing is replaced until there is a first result to put in its place."""
        _write(self._out, text, "a" if self._started else "w")
        self._started = True


def _write(path: Path, text: str, mode: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8", newline="\n") as file:
        file.write(text)
