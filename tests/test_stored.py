"""What users stored with a release opens, whole. Each folder in `stored` is a format version.

Its files are a tiny model's, and were written by the release itself: never write them again.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from tiny import flat_weights, tiny_model

from keras_textdet import load_model, models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.runtimes import open_runtime
from keras_textdet.training import recipe
from keras_textdet.training.fine_tuning import FineTuning
from keras_textdet.training.run import Run

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())
every_version = pytest.mark.parametrize("folder", VERSIONS, ids=lambda folder: folder.name)


@every_version
@pytest.mark.parametrize(
    ("name", "error"), [("run/model.keras", 1e-4), ("fp16.onnx", 0.005), ("int8.tflite", 0.06)]
)
def test_a_model_gives_the_maps_that_it_did(folder, name, error):
    expected = dict(np.load(folder / "maps.npz"))
    runtime = open_runtime(folder / name, 1)
    maps = runtime(expected.pop("pixels"))
    assert (runtime.contract.threshold, maps.keys()) == (0.85, expected.keys())
    assert max(abs(maps[key] - expected[key]).mean() for key in maps) < error


@every_version
def test_a_run_carries_on(folder, labelled_folder, tmp_path):
    photos, model = read_dataset(labelled_folder), tiny_model(recipe.adamw(0.01))
    run = Run(shutil.copytree(folder / "run", tmp_path / "run"), [photos], steps=151, validations=3)
    assert run.first_step == 150
    model.fit(training.dataset(photos, model, crop_size=128, first_step=150), **run.fit_options())
    assert int(model.optimizer.iterations) == 151
    moved = flat_weights(model) - flat_weights(load_model(folder / "run/model.keras"))
    assert np.median(abs(moved)) < 0.01


@pytest.mark.usefixtures("eagerly", "unvalidated")
@pytest.mark.parametrize(
    ("name", "build", "size"),
    [
        ("edge", lambda: models.edge(models.mobilenetv4(None)), (1_304_422, 271)),
        ("frb_resnet18", lambda: models.frb(24, crf="linear"), (930_174, 149)),
    ],
)
def test_a_version_1_run_carries_on_in_the_shape_that_it_had(
    name, build, size, labelled_folder, tmp_path
):
    """Its checkpoint is too large to store, so it is written here as that release wrote it."""
    FineTuning([labelled_folder], name, tmp_path, steps=8).run.folder.claim()
    old, optimizer = build(), recipe.adamw(0.01)
    assert (old.count_params(), len(old.weights)) == size
    optimizer.build(old.trainable_variables)
    arrays = (variable.numpy() for variable in (*old.weights, *optimizer.variables))
    np.savez(tmp_path / "checkpoint.npz", *arrays, step=7, minutes=1, validations=0, best_f=0)
    FineTuning([labelled_folder], name, tmp_path, steps=8).fit()
    with np.load(tmp_path / "checkpoint.npz") as saved:
        assert saved["step"] == 8
        kernel = old.get_layer("stem_conv").kernel.numpy()
        np.testing.assert_allclose(saved["model/stem_conv/kernel"], kernel, atol=1e-3)
