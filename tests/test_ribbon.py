from functools import partial

import numpy as np
import pictures
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pictures import ious, labelled

from keras_textdet import Detections, training
from keras_textdet.contract import Contract
from keras_textdet.datasets import Region, read_dataset
from keras_textdet.evaluation import score
from keras_textdet.geometry.polygons import axes, rectangle
from keras_textdet.geometry.ribbons import from_rungs
from keras_textdet.heads import ribbon
from keras_textdet.heads.ribbon.outlines import as_ribbon
from keras_textdet.inference.passes import with_page_support, without_doubles
from keras_textdet.sampling.batches import Batches
from keras_textdet.sampling.units import in_both_units

rotated = partial(pictures.turned, centre=(384, 384))


def decoded(targets):
    return Detections(**ribbon.decode(targets, 4, 0.5))


def round_trip(*polygons, **options):
    return decoded(ribbon.encode(labelled(polygons, **options)))


def arc(radius, thickness, start, sweep, count=14):
    """Clockwise, with its top outwards, if `sweep` is above 0."""
    spokes = axes(np.radians(start + np.linspace(0, sweep, count)))[:, 0]
    radii = radius + np.sign(sweep) * thickness * np.array([0.5, -0.5])
    return from_rungs(384 + spokes[:, None] * radii[:, None])


def iou(first, second):
    return shapely.Polygon(first).intersection(shapely.Polygon(second)).area / (
        shapely.Polygon(first).union(shapely.Polygon(second)).area
    )


def apart(first, second):
    return abs((first - second + 180) % 360 - 180)


@given(st.floats(6, 700), st.floats(9, 60), st.floats(-180, 180))
def test_text_of_any_length_and_angle_decodes_whole_with_its_direction(length, height, degrees):
    box = rotated(max(length, 0.4 * height), height, degrees)
    found = round_trip(box)
    assert (len(found), found.curves[0]) == (1, None)
    assert ious(found.quads[0], box) > 0.98
    assert apart(found.angles[0], degrees) < 0.5
    assert found.scores[0] > 0.85
    along = found.quads[0, 1] - found.quads[0, 0]
    assert along[0] >= abs(along[1]) - 1e-2


@given(st.floats(90, 300), st.floats(14, 50), st.floats(0, 360), st.floats(60, 330), st.booleans())
def test_an_arc_decodes_to_its_outline_in_reading_order(radius, height, start, sweep, is_clockwise):
    sweep = max(sweep, np.degrees(4 * height / radius)) * (1 if is_clockwise else -1)
    label = arc(radius, height, start, sweep, 40)
    found = round_trip(label)
    assert len(found) == 1
    assert iou(found.polygons[0], label) > 0.85
    assert np.linalg.norm(found.curves[0][0] - label[0]) < height / 2
    assert apart(found.angles[0], start + sweep / 2 + np.sign(sweep) * 90) < 6
    assert found.scores[0] > 0.95


def test_a_wave_decodes_to_its_outline():
    x = np.linspace(100, 600, 20)
    middle = np.stack([x, 384 + 40 * np.sin((x - 100) / 80)], -1)
    label = from_rungs(middle[:, None] + [[0, -18], [0, 18]])
    assert iou(round_trip(label).polygons[0], label) > 0.8


@given(st.integers(0, 13), st.booleans(), st.booleans())
def test_a_polygon_from_any_corner_either_way_becomes_the_same_ribbon(first, backwards, is_odd):
    label = arc(200, 40, 220, 100, 7)
    polygon = np.roll(np.delete(label, [10] * is_odd, 0), first, 0)[:: -1 if backwards else 1]
    found = as_ribbon(polygon)
    np.testing.assert_allclose(found[[0, -1]], label[[0, -1]], atol=0.01)
    assert iou(found, label) > 0.9


def test_a_long_text_takes_its_angle_from_its_core_when_the_cells_are_a_little_off():
    box = rotated(700, 14, 10)
    targets = ribbon.encode(labelled([box]))
    targets["angle"] = targets["angle"] + np.radians(2)
    assert ious(decoded(targets).quads[0], box) > 0.95


def test_a_word_that_could_be_either_way_up_is_not_turned_sideways():
    targets = ribbon.encode(labelled([rectangle(100, 100, 160, 120)]))
    targets["direction"][:] = 0.02, 0.1
    assert decoded(targets).angles == pytest.approx([0], abs=1)


def test_a_tall_word_that_could_read_up_or_down_is_not_taken_for_one_letter():
    targets = ribbon.encode(labelled([rectangle(100, 100, 120, 160)]))
    targets["direction"][:] = 0.07, 0.03
    assert decoded(targets).angles == pytest.approx([90], abs=1)


def test_a_word_with_a_broken_core_is_found_once():
    words = [rectangle(100, 100, 160, 120), rectangle(162, 100, 222, 120)]
    targets = ribbon.encode(labelled(words))
    targets["score"][:, 32] = 0
    pieces = decoded(targets)
    assert len(pieces) == 3
    pictures.assert_same_boxes(without_doubles(pieces).quads, words, 0.9)


@pytest.mark.parametrize(("sure_words", "lifted"), [(0, 0.75), (10, 0.75), (15, 0.8), (40, 0.85)])
def test_a_doubtful_box_scores_more_among_many_sure_words(sure_words, lifted):
    scores = [0.75, *[0.95] * sure_words]
    quads = [rectangle(0, 30 * row, 60, 30 * row + 20) for row in range(len(scores))]
    found = Detections(quads, scores, line_ids=np.arange(len(scores)))
    assert with_page_support(found).scores[0] == pytest.approx(lifted)
    assert with_page_support(Detections(quads, scores)).scores[0] == 0.75  # another head's


def test_words_get_their_lines_and_a_line_without_words_is_a_word():
    words = [rectangle(20, 20, 90, 40), rectangle(98, 20, 200, 40), rectangle(20, 42, 90, 62)]
    bare = rectangle(20, 100, 700, 116)
    found = round_trip(*words, lines=[rectangle(20, 20, 200, 40), bare]).in_reading_order()
    np.testing.assert_allclose(found.quads, [*words, bare], atol=0.1)
    assert found.line_ids.tolist() == [0, 0, 1, 2]
    assert len(found.lines()) == 3


def test_a_column_of_narrow_digits_stays_apart():
    digits = [rectangle(20, top, 24.5, top + 14) for top in range(10, 300, 15)]
    found = round_trip(*digits).in_reading_order()
    np.testing.assert_allclose(found.quads, digits, atol=0.6)
    assert not found.angles.any()


def test_a_cut_text_ends_at_the_edge_and_a_sliver_is_dont_care():
    cut, sliver = rectangle(-300, 20, 40, 40), rectangle(10, 56, 50, 96)
    targets = ribbon.encode(labelled([cut, sliver], shape=(64, 64)))
    np.testing.assert_allclose(decoded(targets).quads, [rectangle(0, 20, 40, 40)], atol=0.1)
    assert not targets["score_weight"][14:, 3:12].any()


def test_one_unit_settles_only_what_it_can_about_the_other():
    pair, lone = [rectangle(20, 20, 90, 40), rectangle(98, 20, 200, 40)], rotated(90, 20, 80)
    labels = in_both_units([Region(polygon) for polygon in (*pair, lone)], "word")
    assert [word.directed for word in labels["word"]] == [True, True, False]
    assert [line.ignored for line in labels["line"]] == [True, False]
    lines = [Region(pair[0], text) for text in ("TOTAL", "two words", "")]
    assert [word.ignored for word in in_both_units(lines, "line")["word"]] == [False, True, True]


def test_the_direction_follows_a_rotated_crop(labelled_folder):
    cropping = training.Cropping((1, 1), 1, 0, 0, 1, sideways_share=1)
    photos = training.Photos(read_dataset(labelled_folder), cropping)
    _, targets = Batches({photos: 1}, Contract("ribbon", 4), 128, 8)(0)
    directions = targets["direction"][targets["direction_weight"][..., 0] > 0]
    assert set(map(tuple, directions.round(2).tolist())) == {(0, 1), (0, -1)}


def test_real_labels_survive_the_round_trip(data):
    photos = read_dataset(data / "icdar2015/train").split()[1]
    found = [
        round_trip(
            *(region.polygon for region in photo.regions if not region.ignored),
            shape=(720, 1280),
            directed=False,
        ).quads
        for photo in photos
    ]
    assert score(photos, found).f > 0.99


@given(st.floats(0, 360))
def test_only_the_ends_that_part_two_words_weigh_more(degrees):
    box = rotated(120, 40, degrees)
    words = [box + way * 64 * axes(np.radians(degrees))[0] for way in (-1, 1)]
    targets = ribbon.encode(labelled(words, lines=words))
    weights = targets["score_weight"][..., 0]
    heavier = weights > targets["line_score_weight"][..., 0]
    places = (np.argwhere(heavier) + 0.5) * 4
    assert len(places) > 20
    assert np.linalg.norm(places - 384, axis=1).max() < 24
    assert not targets["score"][heavier].any()
