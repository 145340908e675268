import numpy as np
import pytest
from pictures import turned

from keras_textdet import Detections
from keras_textdet.inference.passes import right_way_up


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
