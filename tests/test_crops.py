import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_textdet import Detections
from keras_textdet.geometry.polygons import rectangle, tightest_rectangle
from keras_textdet.media.drawing import OUTLINE_COLOUR

NOISE = np.random.default_rng(0).integers(0, 256, (90, 90, 3), np.uint8)


def arch():
    """A picture whose red is the radius and whose green is the bearing, and an arc on it."""
    y, x = np.mgrid[-149.5:150, -149.5:150]
    pixels = np.dstack([np.hypot(x, y), 128 + np.degrees(np.arctan2(x, -y)) / 2, 0 * x])
    bearings = np.radians(np.linspace(-100, 100, 15))
    arc = np.stack([np.sin(bearings), -np.cos(bearings)], -1)
    curve = (np.concatenate([120 * arc, 90 * arc[::-1]]) + 150).astype(np.float32)
    return pixels.round().astype(np.uint8), Detections([tightest_rectangle(curve)], [1], [curve])


def test_crops_are_straightened():
    pixels = np.random.default_rng(0).integers(0, 256, (90, 90, 3), np.uint8)
    quads = [[(10, 20), (70, 20), (70, 40), (10, 40)], [(10, 5), (30, 5), (30, 85), (10, 85)]]
    level, upright = Detections(quads, [1, 1]).crops(pixels, margin=0)
    np.testing.assert_array_equal(level, pixels[20:40, 10:70])
    np.testing.assert_array_equal(upright, np.rot90(pixels[5:85, 10:30]))


def test_a_margin_is_a_share_of_the_thickness_on_every_side():
    found = Detections([rectangle(10, 20, 70, 40)], [1])
    np.testing.assert_array_equal(found.crops(NOISE, margin=0.25)[0], NOISE[15:45, 5:75])
    np.testing.assert_array_equal(found.crops(NOISE)[0], NOISE[17:43, 7:73])
    for margin in (-0.1, 10):
        with pytest.raises(ValueError, match=f"received {margin}"):
            found.crops(NOISE, margin)


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_crop_is_upright_by_its_angle_whatever_its_shape(quarter_turns):
    found = Detections([rectangle(10, 5, 30, 85)], [1], angles=[(90 * quarter_turns - 10) % 360])
    (crop,) = found.crops(NOISE, margin=0)
    np.testing.assert_array_equal(crop, np.rot90(NOISE[5:85, 10:30], quarter_turns))


def test_curved_text_is_unbent():
    pixels, found = arch()
    (crop,) = found.crops(pixels, margin=0.2)
    assert crop.shape[:2] == pytest.approx((42, 378), abs=2)
    radii = np.linspace(125.5, 84.5, len(crop))[:, None]
    assert abs(crop[..., 0] - radii).max() < 2
    assert abs(crop[21, :, 1] - np.linspace(76.4, 179.6, crop.shape[1])).max() < 1.5


def test_a_drawing_follows_the_curve():
    pixels, found = arch()
    drawn = (abs(found.draw(pixels).astype(int) - OUTLINE_COLOUR) < 60).all(2)
    radii = pixels[:150, :, 0][drawn[:150]]
    assert len(radii) > 400
    assert (np.minimum(abs(radii - 121.0), abs(radii - 89.0)) < 3).all()


@given(st.lists(st.integers(-60, 150), min_size=4, max_size=4))
def test_any_rectangle_gives_a_crop_even_off_the_picture(edges):
    (crop,) = Detections([rectangle(*edges)], [1]).crops(NOISE)
    assert crop.size
