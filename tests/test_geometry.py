import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ious, turned

from keras_textdet.datasets import read_dataset
from keras_textdet.datasets.labels import ignored_mask
from keras_textdet.evaluation import score
from keras_textdet.geometry.polygons import enclosing_quad, rectangle, to_shapes
from keras_textdet.heads import rbox
from keras_textdet.heads.labels import Labels


def targets_for(*polygons, ignored=False):
    return rbox.encode(Labels(polygons, np.full(len(polygons), ignored), (256, 256), 4))


def decoded(targets):
    return rbox.decode(targets, 4, 0.5)["quads"]


boxes = st.builds(turned, st.floats(16, 200), st.floats(14, 80), st.floats(-180, 180))


@given(boxes, st.integers(0, 3), st.booleans())
def test_targets_decode_to_their_label_whatever_its_corner_order(box, first, backwards):
    (quad,) = decoded(targets_for(np.roll(box, first, 0)[:: -1 if backwards else 1]))
    assert ious(quad, box) > 0.98


@given(boxes)
def test_quads_run_clockwise_from_the_top_left(box):
    (quad,) = decoded(targets_for(box))
    along, down = quad[1] - quad[0], quad[3] - quad[0]
    assert along[0] >= abs(along[1]) - 1e-2
    assert down[1] >= abs(down[0]) - 1e-2


def test_cells_that_describe_a_diagonal_box_differently_still_agree():
    box = turned(120, 30, 44)
    targets = targets_for(box)
    targets["angle"][::2] -= np.pi / 2
    targets["distances"][::2] = np.roll(targets["distances"][::2], 1, -1)
    assert ious(decoded(targets)[0], box) > 0.98


def test_touching_words_stay_apart():
    assert len(decoded(targets_for(rectangle(20, 20, 90, 44), rectangle(90, 20, 160, 44)))) == 2


def test_a_word_is_cut_off_at_the_edge():
    (quad,) = decoded(targets_for(rectangle(200, 20, 400, 50)))
    np.testing.assert_allclose(quad, rectangle(200, 20, 256, 50), atol=0.01)


def test_a_curved_word_has_its_core_on_the_curve():
    turn = np.linspace(0.3, np.pi - 0.3, 7)
    arc = np.stack([np.cos(turn), -np.sin(turn)], -1)
    polygon = np.concatenate([100 * arc, 75 * arc[::-1]]).astype(np.float32) + 128
    targets = targets_for(polygon)
    radii = np.linalg.norm((np.argwhere(targets["score"][..., 0]) + 0.5) * 4 - 128, axis=1)
    assert 75 < radii.min() < radii.max() < 100
    assert ious(decoded(targets)[0], enclosing_quad(polygon)) > 0.98


@pytest.mark.parametrize(
    ("box", "ignored"),
    [
        (rectangle(20, 20, 90, 44), True),
        (rectangle(20, 20, 90, 23), False),
        (rectangle(20, -30, 90, 8), False),
    ],
    ids=["don't-care", "too thin", "mostly outside"],
)
def test_doubtful_text_is_neither_text_nor_background(box, ignored):
    targets = targets_for(box, ignored=ignored)
    assert not targets["score"].any()
    assert targets["score_weight"][int(box[2, 1] - 1) // 4, 12] == 0
    assert targets["score_weight"][40, 40] == 1


@given(st.lists(st.tuples(st.integers(-50, 300), st.integers(-50, 300)), min_size=1, max_size=8))
def test_any_polygon_gives_finite_targets(points):
    polygon = np.array(points, np.float32)
    assert to_shapes([polygon])[0].is_valid
    assert all(np.isfinite(values).all() for values in targets_for(polygon).values())


def test_real_labels_survive_the_round_trip(data):
    photos = read_dataset(data / "icdar2015/train").split()[1]
    targets = (
        rbox.encode(Labels([r.polygon for r in p.regions], ignored_mask(p.regions), (736, 1280), 4))
        for p in photos
    )
    assert score(photos, map(decoded, targets)).f > 0.99
