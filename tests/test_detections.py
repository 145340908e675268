import json
import pickle
from dataclasses import fields, replace

import numpy as np
import pytest

from keras_textdet import Detections
from keras_textdet.geometry.polygons import rectangle

ARC = np.array([[0, 5], [10, 0], [20, 5], [20, 15], [10, 10], [0, 15]], np.float32)
QUADS = np.array([rectangle(0, 0, 20, 15), rectangle(30, 0, 50, 10), rectangle(0, 30, 20, 40)])
BARE = Detections(QUADS, [0.9, 0.8, 0.7])
FULL = replace(
    BARE,
    curves=[ARC, None, None],
    angles=[0, 180, 90.04],
    line_ids=[0, 0, 1],
    track_ids=[7, 8, 9],
    texts=["a", "", "c"],
)
OPTIONAL = [field.name for field in fields(Detections)][2:]


def test_every_field_survives_indexing_adding_and_pickling():
    assert all(getattr(FULL, name) is not None for name in OPTIONAL)
    assert FULL[0] + FULL[[1]] + FULL[FULL.scores < 0.75] == FULL
    assert FULL[:0] + FULL[[]] + FULL == FULL
    assert FULL[-1].texts.tolist() == ["c"]
    assert pickle.loads(pickle.dumps(FULL)) == FULL


@pytest.mark.parametrize("name", OPTIONAL)
def test_every_field_counts_in_comparing_and_must_have_a_value_for_each_box(name):
    assert replace(FULL, **{name: None}) != FULL
    assert replace(FULL, **{name: getattr(FULL, name)[::-1]}) != FULL
    with pytest.raises(ValueError, match=f"expected 3 {name}"):
        replace(FULL, **{name: getattr(FULL, name)[:2]})


def test_a_sum_keeps_curves_and_drops_what_one_side_lacks():
    both = BARE + FULL
    assert [len(polygon) for polygon in both.polygons] == [4, 4, 4, 6, 4, 4]
    assert both.angles is both.texts is None


def test_outlines_of_one_length_stay_apart():
    found = Detections(QUADS[:2], [1, 1], curves=np.array([ARC, ARC + 30]))
    np.testing.assert_array_equal(found[1].polygons, [ARC + 30])


def test_moving_takes_the_curves_along():
    moved = FULL.moved(lambda points: points * 2)
    np.testing.assert_array_equal(moved.polygons[0], ARC * 2)
    np.testing.assert_array_equal(moved.polygons[1], QUADS[1] * 2)


def test_json_has_what_each_box_has():
    assert BARE[0].to_json() == [{"quad": QUADS[0].tolist(), "score": 0.9}]
    curved, _, straight = json.loads(json.dumps(FULL.to_json()))
    assert curved["polygon"] == ARC.tolist()
    assert straight == BARE[2].to_json()[0] | {"angle": 90, "line": 1, "track": 9, "text": "c"}
