"""Detects in each input, writes what was asked for, and carries on past faults."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from keras_textdet.arrays import Pixels
from keras_textdet.batch.inputs import Input, expand
from keras_textdet.batch.outputs import Outputs
from keras_textdet.batch.results import Record, Results
from keras_textdet.detections import Detections
from keras_textdet.detector import Detector, default_threads
from keras_textdet.errors import OutputError, PictureError, TextDetError
from keras_textdet.media.pictures import Picture, read_pages
from keras_textdet.media.video import Frame, read_frames
from keras_textdet.media.writing import VideoWriter, write_picture

Outcome = Record | TextDetError | OSError
Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch:
    """Iterating gives a record for each picture, page or frame, or the fault that stopped a file.

    `make_detector` takes a number of threads. Given `results`, each record is saved there too.
    """

    def __init__(
        self,
        sources: Sequence[str],
        make_detector: Callable[[int], Detector],
        *,
        threads: int | None = None,
        lines: bool = False,
        draw: Path | None = None,
        crops: Path | None = None,
        redact: Path | None = None,
        results: Results | None = None,
    ) -> None:
        self.inputs = expand(sources, filter(None, (draw, crops, redact)))
        self._outputs = Outputs(self.inputs)
        self._results = results
        self._refusals: list[str] = []
        if results:
            self.inputs, self._refusals = results.plan(self.inputs, self._outputs)
        self._lines, self._crops = lines, crops
        self._folders = {k: folder for k, folder in (("draw", draw), ("redact", redact)) if folder}
        # A thread to each picture gets more done; all on one picture answers sooner.
        kinds = [item.kind for item in self.inputs]
        threads = threads or default_threads()
        self._workers = 1 if kinds == ["picture"] or "live" in kinds else threads
        self._detector = make_detector(threads // self._workers)

    def __iter__(self) -> Iterator[Outcome]:
        yield from map(OutputError, self._refusals)
        for outcome in self._outcomes():
            if self._results and not isinstance(outcome, Exception):
                try:
                    self._results.save(outcome)
                except TextDetError as fault:
                    outcome = fault
            yield outcome

    def _outcomes(self) -> Iterator[Outcome]:
        for kind, group in groupby(self.inputs, lambda item: item.kind):
            if kind == "picture":
                for outcomes in self._map(lambda item: list(_survive(self._pages(item))), group):
                    yield from outcomes
            elif kind == "empty folder":
                yield from (PictureError(f"{item.name}: holds no pictures") for item in group)
            else:
                for item in group:
                    yield from _survive(self._frames(item))

    def _pages(self, item: Input) -> Iterator[Record]:
        for picture in read_pages(str(item.source)):
            page = {"page": picture.page} if picture.page else {}
            record, renderings = self._detect(item, picture, page)
            for purpose, path in self._claim(item, _part(page)).items():
                write_picture(path, renderings[purpose])
            yield record

    def _frames(self, item: Input) -> Iterator[Record]:
        def detect(frame: Frame) -> tuple[Frame, Record, dict[str, Pixels]]:
            return frame, *self._detect(item, frame, {"frame": frame.index})

        writers: dict[str, VideoWriter] = {}
        with ExitStack() as stack:
            frames = stack.enter_context(closing(read_frames(item.source)))
            for frame, record, renderings in self._map(detect, frames):
                if not writers:
                    for purpose, path in self._claim(item).items():
                        writers[purpose] = stack.enter_context(closing(VideoWriter(path, frame)))
                for purpose, pixels in renderings.items():
                    writers[purpose].write(pixels, frame.time if item.kind == "live" else None)
                yield record

    def _claim(self, item: Input, part: str = "") -> dict[str, Path]:
        """All at once, so that a clash never leaves a drawing where a redaction is expected."""
        folders = self._folders.items()
        return {key: self._outputs.claim(folder, item, key, part) for key, folder in folders}

    def _detect(
        self, item: Input, picture: Picture, place: dict[str, int]
    ) -> tuple[Record, dict[str, Pixels]]:
        """The record, and a picture for each folder. Crops are written on the way."""
        found = self._detector(picture)
        if self._lines:
            found = found.lines()
        renderings = {}
        if "draw" in self._folders:
            renderings["draw"] = found.draw(picture)
        if "redact" in self._folders:
            renderings["redact"] = self._detector.redact(picture)
        if self._crops:
            for number, crop in enumerate(found.crops(picture), 1):
                part = f"{_part(place)}-{number:04}"
                write_picture(self._outputs.claim(self._crops, item, "crops", part), crop)
        return _record(item, picture, place, found), renderings

    def _map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """In order, a few items ahead. A fault in `items` follows the results before it."""
        if self._workers == 1:
            yield from map(work, items)
            return
        pending: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(self._workers) as pool:
            try:
                for item in items:
                    pending.append(pool.submit(work, item))
                    if len(pending) >= 2 * self._workers:
                        yield pending.popleft().result()
            except PictureError:
                yield from (future.result() for future in pending)
                raise
            yield from (future.result() for future in pending)


def _survive(records: Iterator[Record]) -> Iterator[Outcome]:
    try:
        yield from records
    except (TextDetError, OSError) as fault:
        yield fault


def _part(place: dict[str, int]) -> str:
    return "".join(f"-{key}{number:04}" for key, number in place.items())


def _record(item: Input, picture: Picture, place: dict[str, int], found: Detections) -> Record:
    time = {"time": round(picture.time, 3)} if isinstance(picture, Frame) else {}
    return {
        "source": item.name,
        **place,
        **time,
        "width": picture.size[0],
        "height": picture.size[1],
        "boxes": found.to_json(),
    }
