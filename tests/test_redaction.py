import hashlib

import cv2
import numpy as np
import pytest
from pictures import written

from keras_textdet.contract import Contract
from keras_textdet.inference.redaction import text_mask
from keras_textdet.media.covering import cover
from keras_textdet.media.drawing import fill
from keras_textdet.media.pictures import Picture, read_picture
from keras_textdet.runtimes import open_runtime


def share_hidden(mask, polygon):
    inside = np.zeros(mask.shape, np.uint8)
    fill(inside, [polygon])
    return mask[inside > 0].mean()


def blacked_out(detector, pixels):
    return ~detector.redact(np.asarray(pixels).clip(1)).any(2)


def test_redaction_covers_all_the_ink_and_leaves_the_input(detector, sign):
    pixels = np.array(sign[0])
    redacted = detector.redact(pixels)
    assert not redacted[(pixels != pixels[0, 0]).any(2)].any()
    assert (redacted == pixels).mean() > 0.5
    np.testing.assert_array_equal(pixels, sign[0])


@pytest.mark.parametrize("name", ["img_361", "img_461"])
def test_whatever_is_detected_is_covered(detector, data, name):
    pixels = read_picture(data / f"icdar2015/test/images/{name}.jpg").clip(1)
    mask = blacked_out(detector, pixels)
    assert min(share_hidden(mask, polygon) for polygon in detector(pixels).polygons) == 1


@pytest.mark.parametrize("model", ["edge", "afctpn_mobilenetv4"])
@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_keys_and_small_print_beside_large_text_are_covered(model, quarter_turns):
    keys = [(hashlib.sha256(bytes(row)).hexdigest(), 20, 220 + 70 * row, 18) for row in range(3)]
    words = [("SALE", 20, 10, 160), ("terms apply", 560, 30, 10), *keys]
    pixels = np.rot90(np.array(written((760, 440), words)[0]), quarter_turns).copy()
    runtime = open_runtime(model, 1)
    mask = text_mask(runtime, Picture(pixels), runtime.contract.threshold, None)
    assert mask[(pixels != pixels[0, 0]).any(2)].all()
    assert mask.mean() < 0.75


@pytest.mark.parametrize("name", ["long_strings", "small_print", "lone_characters", "thin_strip"])
def test_drawn_labels_are_covered(detector, data, name):
    mask = blacked_out(detector, read_picture(data / f"hard_cases/{name}.png"))
    for row in (data / f"hard_cases/lines_{name}.txt").read_text("utf-8").splitlines():
        assert share_hidden(mask, np.float32(row.split(",")[:8]).reshape(4, 2)) >= 0.99, row


@pytest.mark.parametrize("name", ["score", "line_score"])
def test_cells_that_make_no_box_are_covered(name):
    shapes = []

    def faint_where_dark(pixels):
        shapes.append(pixels.shape)
        dark = (pixels[::4, ::4, :1] < 50).astype(np.float32)
        blank = 0 * dark
        maps = {"score": blank, "angle": blank, "distances": blank.repeat(4, 2)}
        return maps | {name: 0.1 * dark}

    faint_where_dark.contract = Contract("rbox", 4)
    pixels = np.full((301, 903, 3), 255, np.uint8)
    pixels[40:50, 700:724] = pixels[40:50, 776:800] = 0  # a trace with a break in it
    for max_side in (None, 448):
        shapes.clear()
        mask = text_mask(faint_where_dark, Picture(pixels), 0.8, max_side)
        assert mask[32:58, 692:808].all()
        assert mask.mean() < 0.06
    assert max(map(max, shapes)) == 448


@pytest.mark.parametrize(("passes", "is_covered"), [(1, False), (2, True)])
def test_a_faint_trace_is_covered_if_two_passes_see_it(passes, is_covered):
    seen_at = [(512, 768), (256, 384)][:passes]

    def faint_in_the_middle(pixels):
        blank = np.zeros((len(pixels) // 4, pixels.shape[1] // 4, 1), np.float32)
        score = blank.copy()
        score[len(score) // 2, score.shape[1] // 2] = 0.1 * (pixels.shape[:2] in seen_at)
        return {"score": score, "angle": blank, "distances": blank.repeat(4, 2)}

    faint_in_the_middle.contract = Contract("rbox", 4)
    mask = text_mask(faint_in_the_middle, Picture(np.zeros((256, 384, 3), np.uint8)), 0.8, None)
    assert mask.any() == mask[128, 192] == is_covered


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (200, 300)])
def test_a_blank_picture_is_left_alone(detector, shape):
    pixels = np.full((*shape, 3), 200, np.uint8)
    np.testing.assert_array_equal(detector.redact(pixels), pixels)


def test_a_blur_keeps_nothing_of_a_region_but_its_mean_colour():
    rng = np.random.default_rng(0)
    pixels = cv2.resize(rng.integers(0, 256, (30, 40, 3), np.uint8), (400, 300))
    mask, shuffled = np.zeros((300, 400), bool), pixels.copy()
    for region in (np.s_[:40, :200], np.s_[100:160, 50:300]):
        mask[region] = True
        part = shuffled[region]
        part[:] = rng.permutation(part.reshape(-1, 3)).reshape(part.shape)
    blurred = cover(pixels, mask, "blur")
    np.testing.assert_array_equal(cover(shuffled, mask, "blur"), blurred)
    np.testing.assert_array_equal(blurred[130, 150], pixels[100:160, 50:300].mean((0, 1)).round())
    np.testing.assert_array_equal(blurred[180:], pixels[180:])
    np.testing.assert_array_equal(cover(pixels, np.zeros_like(mask), "blur"), pixels)


def test_an_unknown_style_is_refused():
    with pytest.raises(ValueError, match="received 'pixelate'"):
        cover(np.zeros((2, 2, 3), np.uint8), np.ones((2, 2), bool), "pixelate")
