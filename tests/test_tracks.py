"""What is carried from frame to frame: tracks, still frames, redaction and subtitles."""

import copy
import re
from contextlib import closing

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import SIGN_WORDS, assert_same_boxes, run_batch, textdet, written

from keras_textdet import Detections
from keras_textdet.batch import Options, Results
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.inference.video.changes import changed_windows, thumbnail
from keras_textdet.inference.video.cues import CueFinder
from keras_textdet.inference.video.motion import View, find_motion
from keras_textdet.inference.video.spool import Spool
from keras_textdet.inference.workers import Workers
from keras_textdet.media.drawing import fill
from keras_textdet.media.frames import Frame
from keras_textdet.media.subtitles import Cue, as_subtitles
from keras_textdet.media.video import read_frames

SIZE, RATE = (480, 320), 10


def saved(path, pictures):
    with av.open(str(path), "w") as file:
        options = {"preset": "ultrafast", "crf": "18"}
        stream = file.add_stream("libx264", RATE, options, width=SIZE[0], height=SIZE[1])
        for pixels in pictures:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(pixels), "rgb24")))
        file.mux(stream.encode(None))
    return path


def watched(detector, pictures, rate=RATE):
    frames = (Frame(np.asarray(p), i, i / rate, rate) for i, p in enumerate(pictures))
    return list(detector.watch(frames, Workers(1)))


def texture(seed, size=SIZE):
    blotches = np.random.default_rng(seed).integers(150, 256, (size[1] // 30, size[0] // 30, 3))
    return cv2.resize(blotches.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)


def on(ground, words):
    image, quads = written(ground.shape[1::-1], words, ink=(70, 70, 90), ground="white")
    return np.minimum(ground, image), quads


def panned(lefts):
    """The sign from a shaking, noisy camera, and where its words are in each frame."""
    scene, quads = on(texture(0, (1200, 360)), [(t, x + 330, y, s) for t, x, y, s in SIGN_WORDS])
    random, pictures, places = np.random.default_rng(0), [], []
    for left in lefts:
        top = random.integers(0, 8)
        pixels = scene[top : top + SIZE[1], left : left + SIZE[0]]
        pictures.append((pixels + random.normal(0, 4, pixels.shape)).clip(0, 255).astype(np.uint8))
        places.append(quads - (left, top))
    return pictures, places


def forgetful(detector, sees):
    """It finds nothing but in the frames that `sees` picks, and its thorough masks are empty."""
    twin = copy.copy(detector)
    twin._detect = lambda runtime, f: detector._detect(runtime, f)[: 99 * sees(f.index)]
    twin.text_mask = lambda pixels: np.zeros(pixels.shape[:2], bool)
    return twin


def redacted(detector, path):
    records, faults = run_batch(detector, path, folders={"redact": path.parent / "out"})
    assert faults == []
    return records, [f.pixels.max(2) < 35 for f in read_frames(path.parent / "out" / path.name)]


def is_hidden(black, quads):
    inside = np.zeros(black.shape, np.uint8)
    fill(inside, np.array(quads))
    return black[inside > 0].all()


def test_words_keep_their_numbers_through_a_pan_and_missed_frames(detector):
    pictures, _ = panned(range(340, 250, -6))
    seen = watched(forgetful(detector, lambda index: not 3 <= index < 10), pictures)
    assert [s.found.track_ids.tolist() for s in seen] == [
        [] if 3 <= index < 10 else [0, 1, 2, 3, 4] for index in range(15)
    ]


def test_words_keep_their_numbers_when_a_page_scrolls_by_one_row_of_equal_words(detector):
    rows = [(f"Total {'abcdekghno'[row] * 4}", 200, 10 + 40 * row, 22) for row in range(10)]
    page = np.array(written((480, 480), rows)[0])
    pictures = [page[top : top + 320].copy() for top in (0, 40, 80)]
    for pixels in pictures:
        pixels[:, :150] = written((150, 320), [("Menu", 20, 0, 22)], ground="white")[0]
    first, _, last = (s.found.track_ids.tolist() for s in watched(detector, pictures))
    assert last[:9] == [first[0], *first[5:13]]


def test_a_cut_ends_tracks_and_so_does_another_word_in_the_same_place(detector):
    logo, ground = ("NEWS", 20, 20, 24), texture(1)
    shots = [(ground, "Morning"), (ground, "WILLOW"), (texture(2), "WILLOW")]
    pictures = [on(ground, [logo, (word, 200, 250, 24)])[0] for ground, word in shots]
    assert [s.found.track_ids.tolist() for s in watched(detector, pictures)] == [
        [0, 1],
        [0, 2],
        [3, 4],
    ]


def test_each_track_is_drawn_in_a_colour_of_its_own():
    boxes = [rectangle(10, top, 90, top + 10) for top in (10, 40, 70)]
    found = Detections(boxes, [1, 1, 1], track_ids=[7, 8, 7])
    first, second, third = np.split(found.draw(np.zeros((90, 100, 3), np.uint8)), 3)
    assert (first == third).all()
    assert abs(first.astype(int) - second).max() > 100


@given(st.integers(-60, 60), st.integers(-30, 30))
def test_a_shift_is_measured_and_reversed(across, down):
    scene = cv2.GaussianBlur(
        np.random.default_rng(0).integers(0, 256, (260, 400, 3), np.uint8), None, 2
    )
    views = [View.of(scene[30 + y :, 60 + x :][:200, :280]) for x, y in ((across, down), (0, 0))]
    motion = find_motion(*views)
    assert not motion.is_cut
    np.testing.assert_allclose(motion.camera @ (140, 100, 1), (140 + across, 100 + down), atol=0.5)
    np.testing.assert_allclose(motion.reversed().scroll[:, 2], (-across, -down), atol=1.5)


@given(st.integers(8, 900), st.integers(8, 700), st.floats(0, 1), st.floats(0, 1))
def test_a_window_holds_each_change(width, height, across, down):
    old = np.zeros((height, width, 3), np.uint8)
    new, x, y = old.copy(), int(across * (width - 4)), int(down * (height - 4))
    new[y : y + 4, x : x + 4] = 200
    (window,) = changed_windows(thumbnail(old), thumbnail(new), new)
    place, within = window.parts()
    assert new[place].sum() == new[window.seen][within].sum() == new.sum()


def test_the_network_runs_only_where_the_picture_changed_and_finds_the_same(detector):
    words, areas = [*SIGN_WORDS, ("faint", 1000, 600, 20)], []
    before, after = (np.asarray(written((1280, 720), each)[0]) for each in (words[:-1], words))
    after = after // 4 + before // 4 * 3 + before % 4
    before = before // 4 * 4 + before % 4
    counting = copy.copy(detector)
    counting._runtime = lambda pixels: areas.append(pixels.size / 3) or detector._runtime(pixels)
    counting._runtime.contract = detector.contract
    watched(counting, [before])
    for_one = sum(areas)
    areas.clear()
    seen = watched(counting, [before] * 5 + [after] * 5)
    assert sum(areas) < 1.4 * for_one
    assert len(seen[4].found) == 5
    assert_same_boxes(seen[5].found.quads, detector(after).quads, 0.9)
    assert seen[9].found.track_ids.tolist() == list(range(6))


def noting(detector, examined):
    twin = copy.copy(detector)
    twin._detect = lambda runtime, f: examined.append(f.index) or detector._detect(runtime, f)
    return twin


def test_a_pan_carries_its_boxes_between_detections(detector):
    (pictures, places), examined = panned(range(340, 286, -6)), []
    seen = watched(noting(detector, examined), pictures, rate=30)
    assert examined == [0, 3, 6]
    for sighting, quads in zip(seen, places, strict=True):
        assert abs(sighting.found.quads.mean(1) - quads.mean(1)).max() < 5
        assert sighting.found.track_ids.tolist() == [0, 1, 2, 3, 4]


def test_a_word_that_shows_in_one_frame_of_a_pan_is_found(detector):
    pictures, _ = panned(range(340, 316, -6))
    pictures[1] = on(pictures[1], [("Flash", 330, 270, 20)])[0]
    assert [len(s.found) for s in watched(detector, pictures, rate=30)] == [5, 6, 5, 5]


def test_the_frame_on_which_a_pan_stops_is_soon_examined(detector):
    (pictures, _), examined = panned([340, 334]), []
    watched(noting(detector, examined), pictures + pictures[1:] * 8, rate=30)
    assert examined == [0, 3]


def test_a_word_found_in_one_frame_is_hidden_in_every_frame_that_shows_it(detector, tmp_path):
    pictures, places = panned([0] * 3 + list(range(0, 720, 16)))
    path = saved(tmp_path / "pan.mp4", pictures)
    _, blacks = redacted(forgetful(detector, lambda index: index == 22), path)
    assert all(map(is_hidden, blacks, places))
    assert max(black.mean() for black in blacks) < 0.35


def test_a_caption_is_hidden_while_it_shows_and_not_long_after(detector, tmp_path):
    ground, caption = texture(3, (900, 320)), [("Top secret", 150, 260, 28)]
    shots = [on(ground[:, 8 * i :][:, :480], caption * (8 <= i < 32)) for i in range(40)]
    path = saved(tmp_path / "film.mp4", [pixels for pixels, _ in shots])
    _, blacks = redacted(forgetful(detector, lambda index: index == 20), path)
    assert all(is_hidden(black, shots[20][1]) for black in blacks[8:32])
    assert not any(black.any() for black in blacks[:3] + blacks[37:])


def test_a_word_stays_hidden_after_something_passes_in_front_of_it(detector, tmp_path):
    pixels, quads = on(texture(4), [("Bakery", 150, 130, 36)])
    pictures = [pixels.copy() for _ in range(25)]
    for picture in pictures[5:15]:
        picture[100:200, 120:300] = texture(5)[:100, :180]
    path = saved(tmp_path / "door.mp4", pictures)
    _, blacks = redacted(forgetful(detector, lambda index: index == 0), path)
    assert all(is_hidden(black, quads) for black in blacks[:5] + blacks[15:])


def test_what_only_the_thorough_mask_finds_is_hidden_in_every_frame(detector, tmp_path):
    pictures, places = panned(range(200, 400, 14))
    blind = forgetful(detector, lambda _: False)
    blind.text_mask = detector.text_mask
    assert all(map(is_hidden, redacted(blind, saved(tmp_path / "pan.mp4", pictures))[1], places))


def test_a_redaction_holds_all_that_is_detected_even_for_one_frame(detector, tmp_path):
    pictures = [on(texture(6), SIGN_WORDS[i : i + 1])[0] for i in (0, 9, 2, 9, 9, 4, 1, 9)]
    records, blacks = redacted(detector, saved(tmp_path / "flashes.mp4", pictures))
    assert [len(record["boxes"]) for record in records] == [1, 0, 1, 0, 0, 1, 1, 0]
    assert all(
        is_hidden(b, [box["quad"] for box in r["boxes"]])
        for b, r in zip(blacks, records, strict=True)
    )


def test_a_video_that_is_replaced_meanwhile_gets_no_redaction(detector, tmp_path):
    path = saved(tmp_path / "a.mp4", [texture(1)])
    other = saved(tmp_path / "b.mp4", [on(texture(2), SIGN_WORDS)[0]])
    replacing = forgetful(detector, lambda _: bool(other.replace(path)))
    _, (fault,) = run_batch(replacing, path, folders={"redact": tmp_path / "out"})
    assert ("changed while" in fault, (tmp_path / "out").exists()) == (True, False)


@given(st.lists(st.sampled_from([None, "a", b"b" * 9000])))
def test_a_spool_gives_back_what_it_took(items):
    with closing(Spool(None)) as spool:
        for item in items:
            spool.push(item)
        assert list(spool.drain()) == items[::-1]


CAPTIONS = [(2, 12, "Platform 45 closed"), (12, 20, "Platform 47 closed"), (24, 30, "Mind the gap")]


def captioned():
    ground = texture(3, (900, 320))
    for index in range(32):
        words = [(text, 100, 260, 30) for start, end, text in CAPTIONS if start <= index < end]
        yield on(ground[:, 6 * index :][:, :480], words)[0]


def test_a_line_is_one_cue_despite_missed_frames_and_is_read_a_few_times(detector):
    crops = []
    finder = CueFinder(lambda new: [crops.append(crop) or str(len(crops)) for crop in new])
    for sighting in watched(forgetful(detector, lambda i: i not in (5, 6, 19)), captioned()):
        finder.add(sighting)
    spans = [(round(cue.start * RATE), round(cue.end * RATE)) for cue in finder.cues()]
    assert spans == [caption[:2] for caption in CAPTIONS]
    assert len(crops) <= 9


def test_the_command_prints_subtitles_or_saves_them_beside_the_video(detector, tmp_path):
    pytest.importorskip("rapidocr")
    path = saved(tmp_path / "news.mp4", captioned())
    result = textdet("detect", path, "--read", "--format", "srt")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == "".join(
        f"{number}\n00:00:{start / RATE:06.3f} --> 00:00:{end / RATE:06.3f}\n{text}\n\n"
        for number, (start, end, text) in enumerate(CAPTIONS, 1)
    ).replace(".", ",")
    (tmp_path / "photo.png").touch()
    results, options = Results(tmp_path, "vtt"), Options(subtitles="vtt")
    _, (fault,) = run_batch(detector, tmp_path, results=results, options=options)
    assert "need a video" in fault
    assert (tmp_path / "news.vtt").read_text().startswith("WEBVTT\n\n00:00:00.200 --> ")


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_a_cues_text_stays_text(tmp_path, form):
    text = "<i>R&amp;D</i>\n\n00:00:05,000 --> 00:00:06,000"
    (path := tmp_path / f"a.{form}").write_text(
        as_subtitles([Cue(3599.9996, 3601, text)], form), "utf-8"
    )
    with av.open(str(path)) as file:
        (packet,) = [packet for packet in file.demux() if packet.size]
        assert packet.pts * packet.time_base == 3600
        shown = packet.decode()[0].dialogue.decode()
    assert shown.replace("\u2060", "") == " ".join(text.split())


def test_subrip_has_no_live_codes():
    assert not re.search(r"\{|\\N", as_subtitles([Cue(0, 1, r"{\an8}C:\New")], "srt"))
