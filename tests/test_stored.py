"""What users stored with a release opens, whole. Each folder in `stored` is a format version.

Its files are a tiny model's, and were written by the release itself: never write them again.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from tiny import flat_weights, tiny_model

from keras_textdet import load_model, training
from keras_textdet.datasets import read_dataset
from keras_textdet.runtimes import open_runtime
from keras_textdet.training import recipe
from keras_textdet.training.run import Run

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())
pytestmark = pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)


@pytest.mark.parametrize(
    ("name", "error"), [("run/model.keras", 1e-4), ("fp16.onnx", 0.005), ("int8.tflite", 0.06)]
)
def test_a_model_gives_the_maps_that_it_did(folder, name, error):
    expected = dict(np.load(folder / "maps.npz"))
    runtime = open_runtime(folder / name, 1)
    maps = runtime(expected.pop("pixels"))
    assert (runtime.contract.threshold, maps.keys()) == (0.85, expected.keys())
    assert max(abs(maps[key] - expected[key]).mean() for key in maps) < error


def test_a_run_carries_on(folder, labelled_folder, tmp_path):
    photos, model = read_dataset(labelled_folder), tiny_model(recipe.adamw(0.01))
    run = Run(shutil.copytree(folder / "run", tmp_path / "run"), [photos], steps=151, validations=3)
    assert run.first_step == 150
    model.fit(training.dataset(photos, model, crop_size=128, first_step=150), **run.fit_options())
    assert int(model.optimizer.iterations) == 151
    moved = flat_weights(model) - flat_weights(load_model(folder / "run/model.keras"))
    assert np.median(abs(moved)) < 0.01
