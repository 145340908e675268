"""Tracks, redaction, subtitles, speed and memory, on clips made from validation photos."""

import argparse
import re
import tempfile
import time
from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path

import av
import clips
import cv2
import numpy as np
import shapely
from measuring import DETECT, whole_process

from keras_textdet import Detector
from keras_textdet.batch import Batch, Options
from keras_textdet.datasets import read_dataset
from keras_textdet.geometry.polygons import ious, to_shapes
from keras_textdet.media.drawing import fill
from keras_textdet.media.video import read_frames

PARTS = ["tracks", "redaction", "subtitles", "memory"]
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset", help="photos with word labels, such as ICDAR 2015's training set")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--kinds", nargs="+", help="only these kinds of clip")
parser.add_argument("--photos", type=int, default=6, help="how many to pan over")
parser.add_argument("--frames", type=int, default=120, help="in each clip")
parser.add_argument("--minutes", type=float, default=60, help="of the longer video, for memory")
parser.add_argument("--threads", type=int, default=2)
parser.add_argument("--cpu-time", action="store_true", help="in place of the wall clock")
options = parser.parse_args()
clock = time.process_time if options.cpu_time else time.perf_counter
FRAME = shapely.box(0, 0, *clips.SIZE)


def run(path: Path, **settings) -> tuple[list, float]:
    """The records of `textdet detect`, and its seconds once the model is open."""
    batch = Batch([str(path)], lambda n: Detector(threads=n), threads=options.threads, **settings)
    start = clock()
    with batch:
        return list(batch), clock() - start


def showing(words: dict, least_share: float) -> dict:
    """The part in the frame of each word of which enough is."""
    shapes = to_shapes(list(words.values()))
    parts = shapely.intersection(shapes, FRAME)
    shares = shapely.area(parts) / shapely.area(shapes)
    return {n: p for n, p, share in zip(words, parts, shares, strict=True) if share >= least_share}


def matches(words: dict, quads: list) -> list[tuple]:
    """Each word's number with the box that it overlaps by more than half, if there is one."""
    overlaps = ious(np.array(list(words.values())), to_shapes(np.array(quads)))
    return [(n, row.argmax()) for n, row in zip(words, overlaps, strict=True) if (row > 0.5).any()]


def tracks(path: Path, truth: list) -> Counter:
    records, seconds = run(path)
    totals, pairs = Counter(frames=len(records), seconds=seconds), Counter()
    detector = Detector(threads=options.threads)
    for frame, record, words in zip(read_frames(path), records, truth, strict=True):
        words, boxes = showing(words, 0.5), record["boxes"]
        found = matches(words, [box["quad"] for box in boxes])
        pairs.update((word, boxes[box]["track"]) for word, box in found)
        totals.update(words=len(words), boxes=len(boxes))
        if frame.index % 10 == 9:
            alone = matches(words, detector(frame).quads)
            totals.update(sampled=len(words), streamed=len(found), alone=len(alone))
    taken = set()  # pairing the longest first can only understate IDF1
    for (word, track), count in pairs.most_common():
        if not taken & (both := {("word", word), ("track", track)}):
            taken |= both
            totals["same"] += count
    totals.update(matched=pairs.total(), tracks=len(pairs), tracked=len({w for w, _ in pairs}))
    return totals


def redaction(path: Path, truth: list) -> Counter:
    _, seconds = run(path, folders={"redact": path.parent / "out"})
    totals, shares = Counter(frames=len(truth), seconds=seconds), defaultdict(list)
    for frame, words in zip(read_frames(path.parent / "out" / path.name), truth, strict=True):
        black = cv2.cvtColor(frame.pixels, cv2.COLOR_RGB2GRAY) < clips.DARKEST / 2
        totals["filled"] += black.mean()
        for number, shape in showing(words, 0.2).items():
            polygon = shapely.get_coordinates(shape)
            left, top, right, bottom = np.rint(shape.bounds).astype(int)
            inside = np.zeros((bottom - top, right - left), np.uint8)
            fill(inside, [polygon - (left, top)])
            shares[number].append(black[top:bottom, left:right][inside > 0].mean())
    least = np.array([min(each) for each in shares.values() if max(each) >= 0.9])
    totals.update(words=len(shares), covered=len(least))
    totals.update(slipped=int((least < 0.9).sum()), shown=int((least < 0.5).sum()))
    return totals


def subtitles(path: Path) -> None:
    (record,), seconds = run(path, options=Options(subtitles="vtt"))
    cues = re.findall(r"00:(\d+):(\S+) --> 00:(\d+):(\S+)\n(.*)", record["subtitles"])
    spans = np.array([cue[:4] for cue in cues], float).reshape(-1, 2, 2) @ (60, 1) * clips.RATE
    script = clips.script(2 * options.frames)
    errors = [abs(spans - cue[:2]).max(1) for cue in script]
    exact = sum(cues[each.argmin()][4] == cue[2] for each, cue in zip(errors, script, strict=True))
    print(
        f"subtitles: {len(cues)} cues for {len(script)}, of which {exact} read exactly; starts and "
        f"ends within {max(map(min, errors)):.0f} frames; {2 * options.frames / seconds:.0f} fps"
    )


def memory(folder: Path, photo) -> None:
    """Ten seconds of a screen and one of a pan, over and over. Small frames show a leak sooner."""
    shot = chain(clips.screen(300), clips.pan(photo, 30))
    corners = ((pixels[-200:-24, 220:540].copy(), {}) for pixels, _ in shot)
    clips.save(folder / "loop.mp4", corners, size=(320, 176))
    for minutes in (options.minutes / 10, options.minutes):
        with av.open(folder / "loop.mp4") as loop, av.open(folder / "long.mp4", "w") as long:
            stream = long.add_stream_from_template(loop.streams[0])
            for lap in range(max(1, round(minutes * 60 / 11))):
                loop.seek(0)
                for packet in filter(lambda packet: packet.size, loop.demux()):
                    delay = lap * loop.streams[0].duration
                    packet.pts, packet.dts = packet.pts + delay, packet.dts + delay
                    packet.stream = stream
                    long.mux(packet)
        command = [*DETECT, folder / "long.mp4"]
        command += ["--threads", options.threads, "--redact", folder / "out", "--overwrite"]
        print(f"redacting {minutes:g} minutes: {whole_process(command, 1)[1]:.0f} MB at most")


photos = read_dataset(options.dataset).split()[1].photos
photos = [photo for photo in photos if sum(not r.ignored for r in photo.regions) >= 5]
photos, frames = photos[: options.photos], options.frames
KINDS = {  # the shots, and the noise on them
    "pan": ([clips.pan(photo, frames) for photo in photos], 5),
    "scroll": ([clips.scroll(frames)], 0),
    "subtitled": ([clips.subtitled(photos[:2], 2 * frames)], 3),
    "screen": ([clips.screen(2 * frames)], 0),
    "fixed": ([clips.pan(photo, frames, moves=False) for photo in photos[:2]], 5),
}
with tempfile.TemporaryDirectory() as temporary:
    for kind in (options.kinds or KINDS) if options.parts != ["memory"] else ():
        (shots, noise), t, r = KINDS[kind], Counter(), Counter()
        for number, shot in enumerate(shots):
            truth = clips.save(path := Path(temporary, f"{kind}{number}.mp4"), shot, noise)
            t.update(tracks(path, truth) if "tracks" in options.parts else {})
            r.update(redaction(path, truth) if "redaction" in options.parts else {})
        if t:
            print(
                f"{kind}: {t['tracks'] / t['tracked']:.2f} tracks each for {t['tracked']} words; "
                f"IDF1 {2 * t['same'] / (t['words'] + t['boxes']):.1%}, or "
                f"{2 * t['matched'] / (t['words'] + t['boxes']):.1%} with perfect tracking; "
                f"recall {t['streamed'] / t['sampled']:.1%}, or {t['alone'] / t['sampled']:.1%} "
                f"frame by frame; {t['frames'] / t['seconds']:.0f} fps"
            )
        if r:
            print(
                f"{kind}, redacted: {r['covered']} of {r['words']} words are 90% covered in some "
                f"frame; in another, {r['slipped']} of those are less so and {r['shown']} less "
                f"than half; {r['filled'] / r['frames']:.0%} filled; "
                f"{r['frames'] / r['seconds']:.0f} fps"
            )
        if kind == "subtitled" and "subtitles" in options.parts:
            subtitles(path)
    if "memory" in options.parts:
        memory(Path(temporary), photos[0])
