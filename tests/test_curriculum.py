from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
import pytest

from keras_textdet import training
from keras_textdet.contract import Contract
from keras_textdet.datasets import Dataset, Photo, Region
from keras_textdet.geometry.polygons import rectangle
from keras_textdet.models import TextModel
from keras_textdet.sampling.curriculum import difficulty, occlude

STEPS = 20
STILL = training.Cropping(scale=(1, 1), stretch=1, degrees=0, turned_share=0, near_text_share=1)
OFF = training.Curriculum(STEPS, blur=0, mask=0, easiest=1, share=1)


class Stripes(Photo):
    """Red stripes, and a green level that tells the height of its one word."""

    def shrunk(self, max_side):
        pixels = np.zeros((400, 400, 3), np.uint8)
        pixels[:, np.arange(400) % 8 < 4, 0], pixels[..., 1] = 255, self.regions[0].height
        return pixels, list(self.regions)


PHOTOS = Dataset(
    "stripes",
    tuple(
        Stripes(Path(f"{h}.png"), (Region(rectangle(170, 190, 230, 190 + h)),))
        for h in range(11, 31)
    ),
)


def received(curriculum, first_step=0):
    """The pixels that `fit` gives a model at each step, over several epochs."""
    batches = []

    class Listening(TextModel):
        def train_step(self, data):
            batches.append(data[0].numpy())
            return {}

    pixels = keras.Input((None, None, 3))
    model = Listening(pixels, {"score": keras.layers.Identity()(pixels)}, Contract("rbox", 4))
    model.compile(run_eagerly=True)
    data = training.dataset(
        {training.Photos(PHOTOS, STILL): 1},
        model,
        crop_size=64,
        first_step=first_step,
        curriculum=curriculum,
        augment=lambda pixels, rng: pixels,
    )
    model.fit(
        data, steps_per_epoch=4, epochs=(STEPS + 4 - first_step) // 4, verbose=0, shuffle=False
    )
    return np.array(batches)


def thirds(values):
    return [part.mean() for part in np.split(values, 3)]


def test_blur_grows_during_fit():
    first, middle, last = thirds(received(replace(OFF, blur=3))[..., 0].std((2, 3)))
    assert first > middle + 5 > last + 10


def test_masking_grows_during_fit():
    hidden = (received(replace(OFF, mask=0.6))[..., 2] > 0).mean((1, 2, 3))
    first, middle, last = thirds(hidden)
    assert 0 == hidden[0] < first < middle < last


def test_easy_photos_come_first():
    heights = received(replace(OFF, easiest=0.25))[:, :, 0, 0, 1]
    assert heights[:2].min() == 26
    assert heights[-4:].min() <= 12


def test_a_resumed_fit_receives_what_an_unbroken_one_does():
    curriculum = training.Curriculum(STEPS)
    np.testing.assert_array_equal(received(curriculum, first_step=12), received(curriculum)[12:])


def test_small_illegible_and_crowded_text_is_harder():
    large, small = Region(rectangle(0, 0, 99, 40)), Region(rectangle(0, 0, 99, 12))
    for harder in ((small,), (replace(large, ignored=True),), (large, large)):
        assert difficulty(Photo(Path(), harder)) > difficulty(Photo(Path(), (large,)))


@pytest.mark.parametrize("word", [(400, 500, 600, 540), (400, 400, 440, 600)])
def test_occlusion_hides_its_share_of_a_word(word):
    blank, (left, top, right, bottom) = np.zeros((2000, 2000, 3), np.uint8), word
    pixels = occlude(blank, [Region(rectangle(*word))], 0.3, np.random.default_rng(0))
    assert pixels[top:bottom, left:right].any(-1).mean() == pytest.approx(0.3, abs=0.02)
