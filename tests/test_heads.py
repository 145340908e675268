from functools import partial

import numpy as np
import pictures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ious

from keras_textdet.datasets import read_dataset
from keras_textdet.datasets.labels import ignored_mask
from keras_textdet.evaluation import score
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.heads import HEADS, proposals, quad
from keras_textdet.heads.labels import Labels

turned = partial(pictures.turned, centre=(512, 512))


def targets_for(head, *polygons, stride=4):
    return head.encode(Labels(polygons, np.zeros(len(polygons), bool), (1024, 1024), stride))


def decoded(head, targets, stride=4):
    return head.decode(targets, stride, 0.5)["quads"]


lines = st.builds(turned, st.floats(80, 960), st.floats(16, 50), st.floats(-180, 180))


@pytest.mark.parametrize(("head", "least_iou"), [(proposals, 0.88), (quad, 0.98)])
@given(lines, st.integers(0, 3), st.booleans())
def test_a_line_at_any_angle_decodes_whole_and_clockwise(head, least_iou, box, first, backwards):
    (found,) = decoded(head, targets_for(head, np.roll(box, first, 0)[:: -1 if backwards else 1]))
    assert ious(found, box) > least_iou
    along, down = found[1] - found[0], found[3] - found[0]
    assert along[0] >= abs(along[1]) - 1e-2
    assert down[1] >= abs(down[0]) - 1e-2


@pytest.mark.parametrize("stride", [16, 8, 4, 2])
def test_the_papers_two_distances_decode_at_every_stride(stride):
    box = turned(600, 64, 20)
    targets = targets_for(proposals, box, stride=stride)
    maps = {name: targets[name] for name in ("score", "vertical")}
    np.testing.assert_allclose(decoded(proposals, maps, stride)[0], box, atol=stride)


def test_distances_run_straight_up_and_down_from_a_core_shrunk_by_three_tenths():
    targets = targets_for(proposals, rectangle(100, 100, 300, 140))
    rows, columns = np.nonzero(targets["score"][..., 0])
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (28, 31, 28, 71)
    np.testing.assert_allclose(np.exp(targets["vertical"][28, 40]), [14, 26], rtol=1e-5)
    tilted = targets_for(proposals, turned(400, 40, 30))
    spans = np.exp(tilted["vertical"][tilted["score"][..., 0] > 0]).sum(1)
    np.testing.assert_allclose(spans, 40 / np.cos(np.radians(30)), rtol=1e-4)


def test_proposals_bridge_a_crack_but_not_a_space():
    targets = targets_for(proposals, rectangle(20, 20, 400, 70), rectangle(400, 20, 700, 70))
    targets["score"][:, 50] = 0
    assert len(decoded(proposals, targets)) == 2


def test_lines_whose_cores_touch_are_told_apart_by_their_distances():
    upper, lower = rectangle(20, 20, 400, 60), rectangle(20, 60, 400, 100)
    targets = targets_for(proposals, upper, lower)
    for row in range(12, 18):
        top, y = (20 if row < 15 else 60), 4 * row + 2
        targets["score"][row, 30], targets["vertical"][row, 30] = 1, np.log([y - top, top + 40 - y])
    np.testing.assert_allclose(decoded(proposals, targets), [upper, lower], atol=1)


def test_the_quad_head_keeps_perspective():
    trapezium = np.array([[100, 100], [400, 60], [400, 200], [100, 140]], np.float32)
    np.testing.assert_allclose(decoded(quad, targets_for(quad, trapezium))[0], trapezium, atol=0.01)


@pytest.mark.parametrize("head", HEADS.values(), ids=HEADS)
@pytest.mark.parametrize(
    "polygons", [[], [np.full((4, 2), 9.0)], [np.array([[9, 9], [99, 9], [50, 60.0]])]]
)
def test_odd_labels_give_finite_targets(head, polygons):
    targets = targets_for(head, *(polygon.astype(np.float32) for polygon in polygons))
    assert all(np.isfinite(values).all() for values in targets.values())
    assert len(decoded(head, targets)) == sum(len(polygon) == 3 for polygon in polygons)


@pytest.mark.parametrize("head", [proposals, quad])
def test_real_labels_survive_the_round_trip(head, data):
    photos, found = read_dataset(data / "icdar2015/train").split()[1], []
    for photo in photos:
        polygons = [region.polygon for region in photo.regions]
        targets = head.encode(Labels(polygons, ignored_mask(photo.regions), (720, 1280), 4))
        targets.pop("upright", None)
        found.append(decoded(head, targets))
    assert score(photos, found).f > 0.98
