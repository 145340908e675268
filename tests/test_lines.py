from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pictures import ious, turned

from keras_textdet import Detections
from keras_textdet.geometry.polygons import axes, rectangle, side_lengths, tightest_rectangle


def boxes(quads, **fields):
    return Detections(np.array(quads), np.linspace(0.5, 1, len(quads)), **fields)


def rotated(found, degrees):
    """As a model gives them: quads start at the top left, whichever way the text reads."""
    quads = [tightest_rectangle(quad) for quad in found.quads @ axes(np.radians(degrees))]
    return replace(found, quads=quads, angles=np.full(len(found), degrees % 360))


def row(left, top, count=3):
    return [rectangle(x, top, x + 60, top + 20) for x in range(left, left + 70 * count, 70)]


def on_a_circle(count, step):
    """Words that read clockwise round a seal, `step` degrees apart."""
    angles = step * (np.arange(count) - (count - 1) / 2)
    centres = 200 * np.stack([np.sin(np.radians(angles)), -np.cos(np.radians(angles))], -1)
    quads = [turned(3 * step, 24, *pose) for pose in zip(angles, centres, strict=True)]
    return boxes([tightest_rectangle(quad) for quad in quads], angles=angles % 360)


def test_lines(detector, sign):
    image, boxes = sign
    lines = detector(image).lines()
    assert len(lines) == 3
    assert ious(lines.quads[0], [boxes[0, 0], boxes[1, 1], boxes[1, 2], boxes[0, 3]]) > 0.6


def two_columns(degrees=0):
    """Three rows of two columns, with three words to a line, in reading order."""
    words = [
        rectangle(left + 70 * word, 30 * row, left + 70 * word + 60, 30 * row + 20)
        for row in range(3)
        for left in (0, 250)
        for word in range(3)
    ]
    return Detections(np.array(words) @ axes(np.radians(degrees)), np.linspace(0.5, 1, 18))


@given(st.floats(-40, 40), st.permutations(range(18)))
def test_reading_order_and_lines_follow_a_tilted_page(degrees, shuffle):
    page = two_columns(degrees)
    assert page[shuffle].in_reading_order() == page
    lines = page[shuffle].lines()
    np.testing.assert_allclose(side_lengths(lines.quads), [[200, 20]] * 6, atol=0.1)
    np.testing.assert_allclose(lines.scores, page.scores.reshape(6, 3).mean(1), atol=1e-6)


def test_rows_of_a_wide_table_survive_a_bias_in_the_words_angles():
    cells = [turned(60, 14, 2.5, (x, y)) for y in range(0, 300, 30) for x in range(0, 3000, 300)]
    table = Detections(np.array(cells), np.ones(100))
    assert table[::-1].in_reading_order() == table


def test_upright_words_join_downwards_and_not_sideways():
    words = [rectangle(x, y, x + 20, y + 80) for x in (0, 30) for y in (0, 90)]
    lines = Detections(np.array(words), np.ones(4)).lines()
    np.testing.assert_allclose(side_lengths(lines.quads), [[20, 170]] * 2, atol=0.1)


def test_a_narrow_word_joins_its_line_but_small_print_does_not():
    words = [rectangle(0, 0, 6, 30), rectangle(18, 0, 90, 30), rectangle(100, 20, 140, 28)]
    lines = Detections(np.array(words), np.ones(3)).lines()
    np.testing.assert_allclose(lines.quads, [rectangle(0, 0, 90, 30), words[2]], atol=0.1)


@given(st.floats(0, 360), st.permutations(range(18)), st.booleans())
def test_a_page_with_angles_is_ordered_in_its_own_frame(degrees, shuffle, has_ids):
    page = rotated(two_columns(), degrees)
    page = replace(page, line_ids=np.arange(18) // 3 if has_ids else None)
    assert page[shuffle].in_reading_order() == page
    down_the_columns = np.arange(18).reshape(6, 3)[[0, 2, 4, 1, 3, 5]].tolist()
    assert page.line_members("columns") == down_the_columns
    errors = (page.lines().angles - degrees + 180) % 360 - 180
    assert abs(errors).max() < 0.01
    assert page.lines().curves is None


@pytest.mark.parametrize("stagger", [0, 15])
def test_columns_are_read_to_their_end_between_the_headings_that_cross_them(stagger):
    lines = [row(100, 0, 4)]
    for top, counts in ((40, (4, 3)), (220, (2, 3))):
        lines += [row(0, top + 30 * line) for line in range(counts[0])]
        lines += [row(250, top + stagger + 30 * line) for line in range(counts[1])]
        lines += [row(0, top + 140, 6)]
    page = boxes([word for line in lines for word in line])
    assert page[::-1].in_reading_order("columns") == page


def test_a_date_at_the_right_is_no_column():
    letter = boxes(row(400, 0) + row(0, 40) + row(0, 70))
    assert letter[::-1].in_reading_order("columns") == letter


def test_rtl_reads_words_rows_and_columns_from_the_right():
    page = replace(two_columns(), texts=list("abcdefghijklmnopqr"))
    assert page.lines(rtl=True).texts[:3].tolist() == ["f e d", "c b a", "l k j"]
    assert page.lines("columns", rtl=True).texts[:3].tolist() == ["f e d", "l k j", "r q p"]


@pytest.mark.parametrize("angles", [None, [90] * 6])
def test_upright_text_runs_from_right_to_left(angles):
    quads = [rectangle(x, y, x + 20, y + 100) for x in (60, 30, 0) for y in (0, 110)]
    page = boxes(quads, angles=angles, texts=list("春眠不覚暁処"))
    assert page[::-1].lines().texts.tolist() == ["春眠", "不覚", "暁処"]


def test_short_words_stay_in_their_lines_on_a_page_that_lies_on_its_side():
    spans = (0, 100), (108, 132)
    page = boxes([rectangle(x, a, x + 20, b) for x in range(150, 0, -25) for a, b in spans])
    assert page.line_members() == np.arange(12).reshape(6, 2).tolist()
    assert page.crops(np.zeros((200, 200), np.uint8), margin=0)[1].shape == (20, 24, 3)


def test_a_grid_of_narrow_figures_is_still_read_from_the_left():
    grid = boxes([rectangle(x, y, x + 10, y + 20) for y in (0, 60, 120) for x in (0, 60, 120)])
    assert grid[::-1].in_reading_order() == grid


def test_line_ids_overrule_the_geometry_and_are_renumbered():
    found = boxes(row(0, 50, 2) + row(0, 0, 1) + row(500, 0, 1), line_ids=[3, 9, 7, 7])
    found = replace(found, texts=["c", "d", "a", "b"]).in_reading_order()
    assert found.line_ids.tolist() == [0, 0, 1, 2]
    assert found.line_members() == [[0, 1], [2], [3]]
    assert found.lines().texts.tolist() == ["a b", "c", "d"]
    assert found.lines().lines() == found.lines()


def test_a_lines_text_has_spaces_where_its_script_does():
    words = ["中文", "文本", "", "OCR", "한국", "어"]
    assert boxes(row(0, 0, 6), texts=words).lines().texts.tolist() == ["中文文本 OCR 한국 어"]


@pytest.mark.parametrize("rtl", [False, True])
@pytest.mark.parametrize(("count", "known"), [(5, ""), (5, "angles"), (16, "angles line_ids")])
def test_words_on_a_curve_make_a_line_that_follows_it(count, known, rtl):
    words = on_a_circle(count, 15 if count == 5 else 20)
    fields = {"angles": words.angles, "line_ids": np.zeros(count)}
    words = Detections(words.quads, words.scores, **{name: fields[name] for name in known.split()})
    assert words[::-1].in_reading_order(rtl=rtl) == words[:: -1 if rtl else 1]
    (curve,) = words.lines(rtl=rtl).curves
    top, bottom = np.linalg.norm(curve, axis=1).reshape(2, -1)
    assert top.min() > 210 > 195 > bottom.max()
    assert shapely.Polygon(curve).buffer(0.01).contains(shapely.polygons(words.quads)).all()


def test_curved_words_keep_their_curves_in_a_line():
    seal = on_a_circle(8, 15)
    halves = seal[:4].lines() + seal[4:].lines()
    np.testing.assert_array_equal(halves[0].lines().polygons, halves[0].polygons)
    whole = replace(halves, line_ids=[0, 0]).lines()
    np.testing.assert_allclose(whole.polygons, seal.lines().polygons, atol=1e-3)


def test_a_column_of_figures_in_one_box_does_not_join_the_rows_of_a_table():
    above, below = [*row(0, 0, 1), rectangle(70, 0, 92, 20)], [*row(0, 130, 1)]
    table = boxes([*above, rectangle(70, 26, 92, 124), *below, rectangle(66, 130, 100, 150)])
    assert table.line_members() == [[0, 1], [2], [3, 4]]


def test_many_such_columns_do_not_put_a_table_on_its_side():
    columns = [rectangle(x, 0, x + 22, 100) for x in range(0, 600, 100)]
    cells = [rectangle(x, y, x + 22, y + 20) for y in (105, 130, 155) for x in range(0, 600, 100)]
    assert boxes(columns + cells).line_members() == [[box] for box in range(24)]


def test_a_box_two_rows_high_joins_neither():
    table = boxes([*row(0, 0, 1), rectangle(70, 0, 120, 42), *row(0, 22, 1)])
    assert sorted(table.line_members()) == [[0], [1], [2]]


poses = st.tuples(st.integers(0, 90), st.integers(0, 40), st.integers(0, 359), st.integers(0, 99))


@given(st.lists(poses, max_size=50), st.sampled_from(["rows", "columns"]), st.integers(0, 7))
def test_every_word_of_any_jumble_is_in_one_line(poses, order, flags):
    quads = [turned(*pose[:3], (pose[3] % 10 * 30, pose[3] // 10 * 30)) for pose in poses]
    angles = [pose[2] for pose in poses] if flags & 1 else None
    line_ids = [pose[3] % 7 for pose in poses] if flags & 2 else None
    found, rtl = boxes(quads, angles=angles, line_ids=line_ids), bool(flags & 4)
    members = found.line_members(order, rtl=rtl)
    assert sorted(word for line in members for word in line) == list(range(len(found)))
    lines = found.lines(order, rtl=rtl)
    assert len(lines) == len(members)
    assert all(np.isfinite(polygon).all() for polygon in lines.polygons)


def test_an_unknown_order_is_refused():
    with pytest.raises(ValueError, match="received 'cols'"):
        boxes([]).in_reading_order("cols")
