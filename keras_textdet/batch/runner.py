"""Detects in each input, writes what was asked for, and carries on past faults."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from itertools import chain, groupby
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple, TypeVar

from keras_textdet.batch.analysis import Analysis, Analyst, Options, Record
from keras_textdet.batch.inputs import STILL_KINDS, Input, expand
from keras_textdet.batch.lanes import side_by_side
from keras_textdet.batch.outputs import Outputs, Purpose
from keras_textdet.batch.results import Results
from keras_textdet.batch.videos import video_records
from keras_textdet.detections import Detections
from keras_textdet.detector import Detector, default_threads
from keras_textdet.errors import OutputError, PictureError, TextDetError
from keras_textdet.inference.workers import Workers
from keras_textdet.media.frames import Frame
from keras_textdet.media.pdf_writing import PackedPage, pack_page, writing_pdf
from keras_textdet.media.pictures import Picture, read_pages
from keras_textdet.media.saving import locked
from keras_textdet.media.writing import write_picture

Fault = TextDetError | OSError
Outcome = Record | Fault
Item = TypeVar("Item")


class _Page(NamedTuple):
    """A picture or a page that is done, but for the `copies` that must join a PDF in order."""

    record: Record
    copies: dict[Purpose, PackedPage]


class Batch:
    """Iterating gives a record for each picture, page or frame, or the fault that stopped a file.

    Iterate inside a `with` block, which locks the outputs' places against other runs.
    `make_detector` takes a number of threads. Given `results`, each record is saved there too.
    """

    def __init__(
        self,
        sources: Sequence[str],
        make_detector: Callable[[int], Detector],
        *,
        threads: int | None = None,
        options: Options | None = None,
        folders: Mapping[Purpose, Path] | None = None,
        results: Results | None = None,
        overwrite: bool = False,
    ) -> None:
        folders = folders or {}
        self.inputs = expand(sources, folders.values())
        self._outputs, self._results = Outputs(self.inputs, folders, overwrite), results
        # A thread to each picture gets more done; all on one picture answers sooner.
        kinds = [item.kind for item in self.inputs]
        threads = threads or default_threads()
        workers = 1 if kinds == ["picture"] or "live" in kinds else threads
        self._workers, self._stop = Workers(workers), Event()
        threads = max(1, threads // max(workers, kinds.count("live")))
        self._analyst = Analyst(make_detector, threads, options or Options(), folders)

    def __enter__(self) -> "Batch":
        places = [(folder, True) for folder in self._outputs.folders.values()]
        if self._results:
            places.append((self._results.out, self._results.is_folder))
        with ExitStack() as stack:
            for place in {place[0].resolve(): place for place in places}.values():
                stack.enter_context(locked(*place))
            refusals: list[str] = []
            if self._results:
                self.inputs, refusals = self._results.plan(self.inputs, self._outputs)
                is_endless = any(item.kind == "live" for item in self.inputs)
                stack.enter_context(self._results.saving(is_endless))
            self.inputs, kept = self._outputs.plan(self.inputs)
            self._refusals = refusals + kept
            self._running = stack.enter_context(closing(self._outcomes()))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *fault: Any) -> None:
        self._stack.__exit__(*fault)

    def __iter__(self) -> Iterator[Outcome]:
        yield from map(OutputError, self._refusals)
        for outcome in self._running:
            if self._results and not isinstance(outcome, Exception):
                try:
                    self._results.save(outcome)
                except TextDetError as fault:
                    outcome = fault
            yield outcome

    def _outcomes(self) -> Generator[Outcome, None, None]:
        lanes = [self._in_turn([item]) for item in self.inputs if item.kind == "live"]
        files = self._in_turn([item for item in self.inputs if item.kind != "live"])
        return side_by_side([files, *lanes], self._stop) if lanes else files

    def _in_turn(self, inputs: Iterable[Input]) -> Generator[Outcome, None, None]:
        for is_still, items in groupby(inputs, lambda item: item.kind in STILL_KINDS):
            if is_still and self._analyst.options.subtitles:
                yield from (PictureError(f"{item.name}: subtitles need a video") for item in items)
                continue
            if is_still:
                yield from self._stills(items)
                continue
            for item in items:
                if item.kind == "empty folder":
                    yield PictureError(f"{item.name}: holds no pictures")
                else:
                    yield from _survive(self._frames(item))

    def _stills(self, items: Iterable[Input]) -> Iterator[Outcome]:
        """A worker takes a whole picture file, or one page of a PDF, which is rendered here."""

        def tasks() -> Iterator[tuple[Input, Iterable[Picture | Fault]]]:
            for item in items:
                pages = _survive(read_pages(str(item.source)))
                if item.kind == "pdf":
                    yield from ((item, [page]) for page in pages)
                else:
                    yield item, pages

        def work(
            task: tuple[Input, Iterable[Picture | Fault]],
        ) -> tuple[Input, list[_Page | Fault]]:
            item, pictures = task
            return item, list(_survive(self._page(item, _or_raise(each)) for each in pictures))

        with closing(self._workers.map(work, tasks())) as done:
            for item, parts in groupby(done, lambda part: part[0]):
                pages = chain.from_iterable(pages for _, pages in parts)
                yield from _survive(self._gather(item, map(_or_raise, pages)))

    def _page(self, item: Input, picture: Picture) -> _Page:
        part = f"-page{picture.page:04}" if picture.page else ""
        paths = {} if item.kind == "pdf" else self._outputs.claim_copies(item, part)
        record, copies, _ = self._analyse(item, picture, self._analyst.detector(picture), part)
        for purpose, path in paths.items():
            write_picture(path, copies.pop(purpose))
        scale = picture.points_per_pixel or 1
        return _Page(record, {key: pack_page(pixels, scale) for key, pixels in copies.items()})

    def _gather(self, item: Input, pages: Iterable[_Page]) -> Generator[Record, None, None]:
        """The records of one file. A PDF's copies appear only if every page is in them."""
        with ExitStack() as stack:
            writers = {}
            if item.kind == "pdf":
                for purpose, path in self._outputs.claim_copies(item).items():
                    writers[purpose] = stack.enter_context(writing_pdf(path))
            for page in pages:
                for purpose, copy in page.copies.items():
                    writers[purpose].add(copy)
                yield page.record
        self._outputs.remove_surplus(item)

    def _frames(self, item: Input) -> Generator[Record, None, None]:
        def analyse(frame: Frame, words: Detections) -> Analysis:
            return self._analyse(item, frame, words, f"-frame{frame.index:04}")

        paths = self._outputs.claim_copies(item)
        yield from video_records(item, paths, self._analyst, analyse, self._workers, self._stop)
        self._outputs.remove_surplus(item)

    def _analyse(self, item: Input, picture: Picture, words: Detections, part: str) -> Analysis:
        """Crops are written on the way, and without waiting for the disk, since they are many."""
        analysis = self._analyst.analyse(item.name, picture, words)
        for number, crop in enumerate(analysis.crops, 1):
            path = self._outputs.claim(item, "crops", f"{part}-{number:04}")
            write_picture(path, crop, sync=False)
        return analysis


def _survive(items: Generator[Item, None, None]) -> Iterator[Item | Fault]:
    """The items, and then the fault that ended them, if one did."""
    with closing(items):  # outside the `try`: once this is closed, nothing can be yielded
        while True:
            try:
                item = next(items)
            except StopIteration:
                return
            except (TextDetError, OSError) as fault:
                yield fault
                return
            yield item


def _or_raise(item: Item | Fault) -> Item:
    if isinstance(item, TextDetError | OSError):
        raise item
    return item
