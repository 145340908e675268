import json
from html.parser import HTMLParser

import numpy as np
import pytest
from pictures import textdet

from keras_textdet import Detections, Detector
from keras_textdet.datasets import Dataset, Photo, Region, read_dataset
from keras_textdet.evaluation import predict
from keras_textdet.evaluation.report import Report
from keras_textdet.evaluation.sweeps import sweep_model, sweep_saved
from keras_textdet.geometry.polygons import rectangle

MARKUP = "<img src=x onerror=\"alert('a')\">&amp;"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text + " "

    def values(self, tag, attribute):
        return [found.get(attribute) for name, found in self.elements if name == tag]


@pytest.mark.parametrize("photo_exists", [True, False])
def test_the_page_shows_the_faults_and_keeps_names_as_text(tmp_path, sign, photo_exists):
    path = tmp_path / f"{MARKUP}\udcff.png"
    if photo_exists:
        sign[0].save(path)
    small, large, stray = (
        rectangle(0, 0, 50, 10),
        rectangle(0, 50, 200, 90),
        rectangle(0, 200, 9, 209),
    )
    dataset = Dataset(MARKUP, (Photo(path, (Region(small, MARKUP), Region(large))),))
    saved = [Detections(np.array([large, stray]), np.array([0.75, 0.25]))]
    report = Report(dataset, sweep_saved(saved), "iou", None)
    report.write(tmp_path / "report.html", MARKUP)

    page = Page(tmp_path / "report.html")
    assert (report.counts.f, report.best_threshold) == (0.5, 0.75)
    assert page.values("polygon", "class") == ["right", "alarm", "miss"]
    assert "8 to 12 1 0.000 32 to 48 1 1.000" in page.text
    assert page.text.count(MARKUP) == 6
    assert not page.values("img", "src")
    assert [href[:11] for href in page.values("image", "href")] == ["data:image/"] * photo_exists


def test_each_point_of_the_curve_is_what_that_threshold_gives(labelled_folder, detector):
    dataset = read_dataset(labelled_folder, "line")
    sweep = next(sweep_model(detector, dataset))
    for threshold in (0.2, detector.threshold, 0.99):
        expected = next(predict(Detector(threshold=threshold), dataset))
        np.testing.assert_array_equal(sweep[threshold], expected)


def test_predictions_without_a_box_still_get_a_page(labelled_folder, tmp_path):
    nothing = [Detections(np.empty(0), np.empty(0))] * 3
    report = Report(read_dataset(labelled_folder), sweep_saved(nothing), "deteval", None)
    report.write(tmp_path / "report.html", "nothing")
    assert Page(tmp_path / "report.html").values("polygon", "class") == ["miss"] * 15


def test_from_the_command_line(labelled_folder, tmp_path):
    result = textdet("eval", labelled_folder, "--json", "--report", tmp_path / "new/report.html")
    assert json.loads(result.stdout)["f"] == 1
    assert "No photo has a miss" in Page(tmp_path / "new/report.html").text
    result = textdet("eval", labelled_folder, "--report", labelled_folder / "gt_img_1.txt")
    assert (result.returncode, "already exists" in result.stderr) == (1, True)
