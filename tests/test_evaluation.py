import json
from pathlib import Path

import numpy as np
import pytest
from pictures import textdet

from keras_textdet.datasets import Photo, Region
from keras_textdet.evaluation import PROTOCOLS, Counts, score
from keras_textdet.geometry.polygons import axes, rectangle


def counts(protocol, detections, words=(), dont_cares=()):
    """Every box is a (left, right) span of one row."""
    regions = [Region(rectangle(left, 0, right, 10)) for left, right in words]
    regions += [Region(rectangle(left, 0, right, 10), ignored=True) for left, right in dont_cares]
    quads = [rectangle(left, 0, right, 10) for left, right in detections]
    return score([Photo(Path("a.jpg"), tuple(regions))], [quads], protocol)


@pytest.mark.parametrize(
    ("detections", "words", "dont_cares", "expected"),
    [
        ([(0, 51)], [(0, 100)], [], Counts(1, 1, 1, 1)),
        ([(0, 50)], [(0, 100)], [], Counts(1, 0, 1, 0)),
        ([(0, 100), (1, 100)], [(0, 100)], [], Counts(2, 1, 1, 1)),
        ([(0, 100)], [], [(0, 51)], Counts()),
        ([(0, 100)], [], [(0, 40), (60, 100)], Counts(1, 0, 0, 0)),
        ([], [(0, 100)], [], Counts(0, 0, 1, 0)),
        ([(5, 5)], [(0, 100)], [], Counts(1, 0, 1, 0)),
    ],
)
def test_iou(detections, words, dont_cares, expected):
    assert counts("iou", detections, words, dont_cares) == expected


@pytest.mark.parametrize(
    ("detections", "words", "dont_cares", "expected"),
    [
        ([(0, 100)], [(0, 20), (80, 90)], [], Counts(1, 1, 2, 2)),
        ([(0, 100)], [(0, 29)], [], Counts(1, 0, 1, 0)),
        ([(0, 100)], [(0, 20)], [(50, 70)], Counts(0, 0, 1, 1)),
        ([(0, 25), (50, 75)], [(0, 100)], [], Counts(2, 2, 1, 1)),
        ([(0, 30), (0, 30)], [(0, 100)], [], Counts(2, 2, 1, 0)),
        ([(0, 30)], [], [], Counts(1, 0, 0, 0)),
    ],
)
def test_coverage(detections, words, dont_cares, expected):
    assert counts("coverage", detections, words, dont_cares) == expected


@pytest.mark.parametrize(
    ("detections", "words", "dont_cares", "expected"),
    [
        ([(0, 79)], [(0, 99)], [], Counts(1, 1, 1, 1)),
        ([(0, 78)], [(0, 99)], [], Counts(1, 0, 1, 0)),
        ([(0, 249)], [(0, 99)], [], Counts(1, 1, 1, 1)),
        ([(0, 250)], [(0, 99)], [], Counts(1, 0, 1, 0)),
        ([(0, 39), (60, 99)], [(0, 99)], [], Counts(2, 1.6, 1, 0.8)),
        ([(0, 99)], [(0, 19), (80, 99)], [], Counts(1, 1, 2, 2)),
        ([(0, 99)], [(0, 18), (80, 99)], [], Counts(1, 0, 2, 0)),
        ([(0, 99), (95, 300)], [(0, 99)], [], Counts(2, 1, 1, 1)),
        ([(0, 99)], [], [(0, 40)], Counts()),
        ([(0, 99)], [], [(0, 39)], Counts(1, 0, 0, 0)),
    ],
)
def test_deteval(detections, words, dont_cares, expected):
    assert counts("deteval", detections, words, dont_cares) == expected


def line(degrees, length=400, centre=(500, 500)):
    return rectangle(-length / 2, -10, length / 2, 10) @ axes(np.radians(degrees)) + centre


@pytest.mark.parametrize(
    ("detections", "label", "difficult", "expected"),
    [
        ([line(22)], line(0), False, Counts(1, 1, 1, 1)),
        ([line(23)], line(0), False, Counts(1, 0, 1, 0)),
        ([line(50)], line(40), False, Counts(1, 1, 1, 1)),
        ([line(-40)], line(40), False, Counts(1, 0, 1, 0)),
        ([line(-85)], line(85), False, Counts(1, 1, 1, 1)),
        ([line(90)], line(0), False, Counts(1, 0, 1, 0)),
        ([line(10, 201)], line(0), False, Counts(1, 1, 1, 1)),
        ([line(10, 199)], line(0), False, Counts(1, 0, 1, 0)),
        ([line(0, centre=(500, 507))], line(0), False, Counts(1, 0, 1, 0)),
        ([line(0), line(1)], line(0), False, Counts(2, 1, 1, 1)),
        ([line(0), line(0, 100)], line(0), True, Counts(1, 0, 0, 0)),
        ([], line(0), True, Counts()),
    ],
)
def test_td500(detections, label, difficult, expected):
    photo = Photo(Path("a.jpg"), (Region(label, ignored=difficult),))
    assert score([photo], [detections], "td500") == expected


def test_deteval_keeps_tilted_labels_tilted():
    photo = Photo(Path("a.jpg"), (Region(line(45)),))
    assert [score([photo], [[line(angle)]], "deteval").f for angle in (45, -45)] == [1, 0]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_photo_without_text(protocol):
    assert counts(protocol, []) == Counts()
    assert counts(protocol, [(0, 30)]) == Counts(1, 0, 0, 0)


def test_nothing_scores_zero():
    assert (Counts().precision, Counts().recall, Counts().f) == (0, 0, 0)


def test_pixellink_scores_as_it_does_with_the_organisers_script(data):
    results = data / "reference/pixellink_icdar2015_results.zip"
    scores = json.loads(
        textdet("eval", data / "icdar2015/test", "--predictions", results, "--json").stdout
    )
    assert [round(scores[name], 5) for name in ("precision", "recall", "f")] == [
        0.82893,
        0.81656,
        0.8227,
    ]


def test_eval_takes_the_line_labels_when_asked(labelled_folder):
    for number in (1, 2, 3):
        (labelled_folder / f"lines_img_{number}.txt").write_text("40,30,370,30,370,85,40,85,a b")
    scores = json.loads(textdet("eval", labelled_folder, "--lines", "--json").stdout)
    assert (scores["labels"], scores["detections"], scores["recall"]) == (3, 9, 1)


def test_eval_runs_the_default_model(labelled_folder):
    scores = json.loads(textdet("eval", labelled_folder, "--json").stdout)
    assert (scores["f"], scores["labels"]) == (1, 15)
