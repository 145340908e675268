"""The closer pass, with a stand-in network for which each dark bar is a word."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pictures import labelled

from keras_textdet.contract import Contract
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.heads import ribbon
from keras_textdet.inference.mosaic import _packed, _rectangles
from keras_textdet.inference.scales import search
from keras_textdet.media.pictures import Picture


class Bars:
    """It is sure of a bar from 16 pixels thick, and leaves only a hint of a thinner one."""

    def __init__(self, mosaic=True, doubt=0.6):
        self.contract, self.areas = Contract("ribbon", 4, mosaic=mosaic), []
        self.doubt = doubt

    def __call__(self, pixels):
        self.areas.append(pixels.size // 3)
        stats = cv2.connectedComponentsWithStats(np.uint8(pixels[..., 0] < 60))[2][1:]
        bars = [rectangle(x, y, x + width, y + height) for x, y, width, height, _ in stats]
        maps = ribbon.encode(labelled(bars, shape=pixels.shape[:2]))
        is_thin = np.exp(maps["distances"][..., ::2]).sum(2, keepdims=True) < 16
        belief = 1 - self.doubt * is_thin
        return maps | {name: maps[name] * belief for name in ("score", "line_score")}


def page(size, boxes):
    pixels = np.full((*size[::-1], 3), 120, np.uint8)
    for left, top, right, bottom in boxes:
        pixels[top:bottom, left:right] = 0
    return Picture(pixels)


@pytest.mark.parametrize("zoom", [1, 2])
def test_a_footnote_beside_large_print_is_found_for_few_more_pixels(zoom):
    large = [(100, 40 + 60 * row, 700, 70 + 60 * row) for row in range(8)]
    small = [(100, 522, 300, 532), (900, 600, 960, 610), (1220, 708, 1280, 718)]
    boxes = zoom * np.array(large + small)
    picture, network = page((1280 * zoom, 720 * zoom), boxes), Bars()
    found = search(network, picture, 0.8, None).in_reading_order()
    np.testing.assert_allclose(found.quads, [rectangle(*box) for box in boxes], atol=zoom)
    assert found.line_ids.tolist() == list(range(11))
    assert sum(network.areas) < 1.3 * 1280 * 720
    assert len(search(Bars(mosaic=False), picture, 0.8, None)) == len(large)


def test_sure_text_and_a_max_side_get_no_closer_pass():
    network = Bars()
    assert len(search(network, page((1280, 720), [(100, 40, 700, 70)]), 0.8, None)) == 1
    assert len(search(network, page((1280, 720), [(100, 40, 700, 50)]), 0.8, 1280)) == 0
    assert len(network.areas) == 2


@pytest.mark.parametrize(("rows", "passes"), [(4, 3), (15, 2)])
def test_a_page_full_of_tiny_text_skips_the_scale_between(rows, passes):
    boxes = [(x, y, x + 60, y + 18) for y in range(9, 45 * rows, 45) for x in range(9, 900, 120)]
    network = Bars(mosaic=False, doubt=0.1)
    network.contract = replace(network.contract, frame=(320, 240))
    assert len(search(network, page((960, 720), boxes), 0.8, None)) == len(boxes)
    assert len(network.areas) == passes


def test_a_contract_of_version_1_has_no_mosaic():
    stored = '{"head": "rbox", "stride": 4, "frame": [1280, 720], "format_version": 1}'
    assert Contract.from_json(stored) == replace(Contract("rbox", 4), mosaic=False)


@given(st.lists(st.tuples(st.integers(1, 900), st.integers(1, 300)), min_size=1, max_size=40))
def test_packed_tiles_fit_and_do_not_touch(sizes):
    places, size = _packed(sizes := np.array(sizes))
    assert (places + sizes <= size).all()
    assert are_apart(places, sizes)


@given(st.lists(st.tuples(st.integers(0, 39), st.integers(0, 59)), max_size=30))
def test_rectangles_hold_every_hint_and_do_not_touch(hints):
    cells = np.zeros((40, 60), np.uint8)
    for hint in hints:
        cells[hint] = 1
    rectangles = _rectangles(cells, 3)
    for left, top, width, height in rectangles:
        cells[top : top + height, left : left + width] = 0
    assert not cells.any()
    assert are_apart(rectangles[:, :2], rectangles[:, 2:])


def are_apart(corners, sizes):
    boxes = shapely.box(*corners.T, *(corners + sizes).T)
    return shapely.intersects(boxes[:, None], boxes).sum() == len(boxes)
