import json
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pictures import textdet

from keras_textdet import Detections
from keras_textdet.datasets import Dataset, Photo, Region
from keras_textdet.evaluation import PROTOCOLS, Counts, predict, score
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


@pytest.mark.parametrize(
    ("detections", "words", "dont_cares", "expected"),
    [
        ([(0, 71)], [(0, 100)], [], Counts(1, 1, 1, 1)),
        ([(0, 70)], [(0, 100)], [], Counts(1, 0, 1, 0)),
        ([(0, 100)], [(0, 61)], [], Counts(1, 1, 1, 1)),
        ([(0, 100)], [(0, 60)], [], Counts(1, 0, 1, 0)),
        ([(0, 35), (65, 100)], [(0, 100)], [], Counts(2, 1.6, 1, 0.8)),
        ([(0, 100)], [(0, 30), (70, 100)], [], Counts(1, 0.8, 2, 1.6)),
        ([(0, 100)], [(0, 29), (70, 100)], [], Counts(1, 0, 2, 0)),
        ([(0, 100)], [], [(0, 51)], Counts()),
        ([(0, 100)], [], [(0, 50)], Counts(1, 0, 0, 0)),
    ],
)
def test_total_text(detections, words, dont_cares, expected):
    assert counts("total-text", detections, words, dont_cares) == expected


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_full_page_is_scored_without_a_table_of_all_pairs(protocol):
    words = [(20 * n, 20 * n + 15) for n in range(1500)]
    tracemalloc.start()
    result = counts(protocol, words, words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (result.f, peak < 2 * len(words) ** 2) == (1, True)


class Bending:
    """A detector that finds one arch, which fills a third of its quad."""

    contract = SimpleNamespace(unit="word")
    quad = rectangle(0, 0, 100, 60)
    arch = np.array([[0, 40], [50, 0], [100, 40], [100, 60], [50, 20], [0, 60]], np.float32)

    def __call__(self, pixels):
        return Detections(np.array([self.quad]), np.ones(1), [self.arch])


@pytest.mark.parametrize("label", [Bending.quad, Bending.arch])
def test_boxes_are_scored_in_the_shape_of_the_labels(tmp_path, sign, label):
    sign[0].save(tmp_path / "a.png")
    dataset = Dataset("signs", (Photo(tmp_path / "a.png", (Region(label),)),))
    assert score(dataset, predict(Bending(), dataset)).f == 1


def test_eval_scores_and_draws_saved_polygons(tmp_path):
    (tmp_path / "a.jpg.txt").write_text(",".join(map(str, Bending.arch.ravel())) + ",arch")
    saved = tmp_path / "found.jsonl"
    saved.write_text(json.dumps({"source": "a.jpg", "boxes": Bending()(None).to_json() * 2}))
    for more in ((), ("--report", tmp_path / "report.html")):
        result = textdet("eval", tmp_path / "a.jpg.txt", "--predictions", saved, "--json", *more)
        assert json.loads(result.stdout)["recall"] == 1
    assert 'class="alarm" points="0.0,40.0 50.0,0.0' in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("before", [[], [".", "--report"]])
def test_eval_keeps_a_password_to_itself(before):
    result = textdet("eval", *before, "http://me:secret@localhost/x")
    assert result.returncode == 1
    assert "http://localhost/x: expected a local file" in result.stderr
    assert "secret" not in result.stdout + result.stderr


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
