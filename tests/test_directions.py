from dataclasses import replace

import numpy as np
import pytest
from pictures import assert_same_boxes, turned, written

from keras_textdet import Detections
from keras_textdet.inference.upright import checked, right_way_up
from keras_textdet.media.pictures import Picture, open_picture


def words(*rows, curves=None):
    """Each row is a word's angle, its line, and its length in thicknesses."""
    angles, line_ids, _ = np.array(rows).T
    quads = [turned(10 * length, 10, angle, (500, 500)) for angle, _, length in rows]
    return Detections(quads, [1] * len(rows), curves or [None] * len(rows), angles, line_ids)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param([(0, 0, 5), (180, 0, 2), (0, 0, 5)], [0, 0, 0], id="by its line"),
        pytest.param([(180, 0, 9), (0, 1, 2), (180, 2, 9)], [180] * 3, id="by its picture"),
        pytest.param([(270, 0, 9), (90, 1, 2), (0, 2, 4)], [270, 270, 0], id="on its side"),
        pytest.param([(180, 0, 1)], [0], id="a lone letter is upright"),
        pytest.param([(180, 0, 12)], [180], id="a long word is believed"),
        pytest.param([(0, 0, 90), (180, 1, 25)], [0, 180], id="and so is a long line"),
        pytest.param([(a, 0, 4) for a in (240, 300, 0, 60)], [240, 300, 0, 60], id="a seal"),
    ],
)
def test_a_word_is_outvoted(rows, expected):
    assert right_way_up(words(*rows)).angles.tolist() == expected


def test_an_outvoted_curve_starts_from_its_other_end():
    ribbon = np.array([[20, 10], [10, 12], [0, 10], [0, 0], [10, 2], [20, 0]], np.float32)
    found = right_way_up(words((180, 0, 1), curves=[ribbon]))
    assert found.curves[0].tolist() == [[0, 0], [10, 2], [20, 0], [20, 10], [10, 12], [0, 10]]


@pytest.mark.parametrize("word", ["Shipping", "query", "apply", "money", "Handling", "Total"])
@pytest.mark.parametrize("size", [14, 18, 20, 32])
def test_a_page_of_one_word_is_the_right_way_up(detector, word, size):
    image, boxes = written((400, 300), [(word, 30, y, size) for y in range(20, 260, 47)])
    assert_same_boxes(detector(image).quads, boxes, 0.5)
    assert (np.cos(np.radians(detector(image.rotate(180)).angles)) < -0.9).tolist() == [True] * 6


def test_each_way_of_reading_is_checked_apart():
    image, boxes = written((300, 300), [("Entrance", 20, 20, 30), ("Delivery", 20, 70, 30)])
    pixels = np.hstack([image, np.rot90(image)])
    on_side = np.roll(boxes[..., ::-1] * (1, -1) + 300, -1, 1)
    found = Detections([*boxes, *on_side], [1] * 4, [None] * 4, [0, 0, 270, 270], range(4))
    for angles in ([0, 0, 270, 270], [180, 180, 270, 270], [0, 0, 90, 90], [180, 0, 90, 270]):
        assert checked(replace(found, angles=angles), Picture(pixels)) == found


def test_a_large_jpeg_is_checked_at_the_size_that_was_decoded(detector, tmp_path):
    image, _ = written((6000, 4000), [("query", 3000, y, 120) for y in (2400, 2800, 3200)])
    image.rotate(180).save(tmp_path / "large.jpg")
    picture = open_picture(tmp_path / "large.jpg")
    assert detector(picture).angles == pytest.approx([180] * 3, abs=10)
    assert picture.decoded.shape[1] < 6000
