"""One video or live source, from its frames to its records, copies and subtitles."""

from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from threading import Event

from keras_textdet.batch.analysis import Analysis, Analyst, Record
from keras_textdet.batch.inputs import Input
from keras_textdet.batch.outputs import Purpose
from keras_textdet.batch.redacting import DelayedRedaction, TwoPassRedaction
from keras_textdet.detections import Detections
from keras_textdet.errors import OutputError, PictureError
from keras_textdet.inference.video.cues import CueFinder
from keras_textdet.inference.video.evidence import gather_evidence
from keras_textdet.inference.video.streaming import Sighting
from keras_textdet.inference.workers import Workers
from keras_textdet.media.frames import Frame
from keras_textdet.media.subtitles import as_subtitles
from keras_textdet.media.video import read_frames


def video_records(
    item: Input,
    paths: Mapping[Purpose, Path],
    analyst: Analyst,
    analyse: Callable[[Frame, Detections], Analysis],
    workers: Workers,
    stop: Event,
) -> Generator[Record, None, None]:
    """A record for each frame or, if subtitles were asked for, one that holds them.

    A video that is cut short keeps the frames that it has, as does a recording that is stopped.
    """
    from keras_textdet.media.video_writing import writing_video  # PyAV would slow every start

    options, detector, fault = analyst.options, analyst.detector, None
    with ExitStack() as stack:
        with_sound = "draw" in paths or options.keep_audio
        frames = stack.enter_context(closing(read_frames(item.source, with_sound, stop)))
        if (first := next(frames, None)) is None:
            return
        if options.subtitles and first.is_live:
            raise OutputError(f"{item.name}: subtitles need a video that has an end")
        drawing = redaction = cues = None
        if "draw" in paths:
            drawing = stack.enter_context(writing_video(paths["draw"], first, with_sound=True))
        if "redact" in paths:
            video = stack.enter_context(writing_video(paths["redact"], first, options.keep_audio))
            redaction = (
                DelayedRedaction(video, options)
                if first.is_live
                else TwoPassRedaction(video, options, item, paths["redact"].parent)
            )
            stack.enter_context(closing(redaction))
        if options.subtitles and analyst.recogniser:
            cues = CueFinder(analyst.recogniser, options.order, options.rtl)

        # A shake may show a word at the edge of one frame alone, and redaction must see it.
        watching = detector.watch(chain([first], frames), workers, may_carry=not redaction)
        sightings: Iterable[Sighting] = stack.enter_context(closing(watching))
        if redaction:
            evidence = gather_evidence(sightings, detector.text_mask, workers, first)
            sightings = redaction.noting(stack.enter_context(closing(evidence)))

        def work(seen: Sighting) -> tuple[Sighting, Analysis | None]:
            """A frame in which nothing changed has the same boxes, which need not be read again."""
            is_needed = analyst.needs_pixels or (seen.motion and not cues)
            return seen, analyse(seen.frame, seen.found) if is_needed else None

        record: Record = {}
        try:
            for seen, analysis in stack.enter_context(closing(workers.map(work, sightings))):
                record = analysis.record if analysis else record | seen.frame.describe()
                if drawing and analysis:
                    drawing.write(analysis.copies["draw"], seen.frame)
                if cues:
                    cues.add(seen)
                else:
                    yield record
                if stop.is_set() and not first.is_live:
                    raise PictureError(f"{item.name}: stopped")
        except PictureError as error:
            if stop.is_set():
                raise
            fault = error
        if redaction:
            redaction.finish()
    if cues and options.subtitles:
        yield {"source": item.name, "subtitles": as_subtitles(cues.cues(), options.subtitles)}
    if fault:
        raise fault
