import csv
import os
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_textdet import Detector, create_model, load_model, models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation import predict, score
from keras_textdet.geometry import rbox
from keras_textdet.geometry.polygons import axes, rectangle
from keras_textdet.layers import conv_norm, normalised_pixels
from keras_textdet.training.callbacks import FusedBatchNorm, Run
from keras_textdet.training.losses import rbox_loss

TILTED = (rectangle(-24, -8, 24, 8) @ axes(0.7) + 32).astype(np.float32)
QUIET = {"verbose": 0, "shuffle": False}


def tiny_model(optimizer="adam"):
    """`edge` over a backbone of five convolutions."""
    keras.utils.set_random_seed(0)
    pixels = keras.Input((None, None, 3))
    features = [normalised_pixels(pixels)]
    for level in range(5):
        features.append(conv_norm(features[-1], 16, 3, 2, name=f"level_{level}"))
    model = models.edge(keras.Model(pixels, features[2:]), (16, 16, 16))
    model.compile(optimizer)
    return model


def batch_of(polygons, ignored):
    targets = rbox.encode(polygons, np.array(ignored, bool), (64, 64), 4)
    return {name: values[None] for name, values in targets.items()}


@pytest.mark.parametrize(
    "polygons", [[], [rectangle(-9, -9, 99, 99)]], ids=["no text", "don't-care"]
)
def test_a_batch_without_words_has_a_finite_loss_and_step(polygons):
    model, targets = tiny_model(), batch_of(polygons, [True] * len(polygons))
    assert np.isfinite(model.train_on_batch(np.zeros((1, 64, 64, 3), np.uint8), targets))
    assert all(np.isfinite(weight).all() for weight in model.get_weights())


def test_the_loss_accepts_either_description_of_a_box_and_no_other():
    targets = batch_of([TILTED], [False])
    renamed = np.roll(targets["distances"], -1, -1)
    turned = targets["angle"] + np.pi / 2
    assert rbox_loss(targets, targets) < 1e-4
    assert rbox_loss(targets, targets | {"angle": turned, "distances": renamed}) < 1e-4
    assert rbox_loss(targets, targets | {"angle": turned}) > 1
    assert rbox_loss(targets, targets | {"score": 1 - targets["score"]}) > 1


def test_a_model_learns_a_folder_from_nothing_and_trains_on_after_saving(labelled_folder, tmp_path):
    model, photos = tiny_model(keras.optimizers.Adam(1e-2)), read_dataset(labelled_folder)
    batches = training.dataset(labelled_folder, model, crop_size=160, batch_size=8)
    run = Run(tmp_path / "run", steps=500)
    model.fit(batches, steps_per_epoch=500, callbacks=run.callbacks([photos]), **QUIET)
    assert run.finished
    model.save(tmp_path / "model.keras")
    loaded = load_model(tmp_path / "model.keras")
    assert (
        score(photos, predict(Detector(loaded, threshold=0.6, max_side=480), photos), "coverage").f
        > 0.9
    )
    loaded.fit(batches, steps_per_epoch=1, **QUIET)
    assert int(loaded.optimizer.iterations) == 501


def test_fused_batch_norm_trains_as_the_stock_layer_does(labelled_folder, monkeypatch):
    calls, fused = [], tf.compat.v1.nn.fused_batch_norm
    monkeypatch.setattr(
        tf.compat.v1.nn, "fused_batch_norm", lambda *a, **k: calls.append(1) or fused(*a, **k)
    )
    weights = []
    for callbacks in ([], [FusedBatchNorm()]):
        model = tiny_model("sgd")
        batches = training.dataset(labelled_folder, model, crop_size=128)
        model.fit(batches, steps_per_epoch=2, callbacks=callbacks, **QUIET)
        weights.append(np.concatenate([weight.ravel() for weight in model.get_weights()]))
        assert bool(calls) == bool(callbacks)
    np.testing.assert_allclose(*weights, atol=1e-3)


def test_a_resumed_run_ends_where_an_unbroken_one_does(labelled_folder, tmp_path):
    def train(folder, epochs):
        model, run = tiny_model(), Run(tmp_path / folder, steps=9)
        batches = training.dataset(labelled_folder, model, crop_size=64, first_step=run.first_step)
        callbacks = run.callbacks([read_dataset(labelled_folder)])
        model.fit(batches, steps_per_epoch=3, epochs=epochs, callbacks=callbacks, **QUIET)
        return np.concatenate([weight.ravel() for weight in model.get_weights()])

    train("broken", epochs=1)
    np.testing.assert_allclose(train("broken", epochs=99), train("whole", epochs=99), atol=1e-4)
    log = csv.DictReader((tmp_path / "broken/log.csv").read_text().splitlines())
    assert [float(epoch["step"]) for epoch in log] == [3, 6, 9]


def test_the_recipe_writes_weights_that_load(labelled_folder, tmp_path):
    recipe = Path(__file__).parents[1] / "recipes/edge.py"
    options = "--start text --minutes 0.01 --crop-size 64 --scenes --mine-with edge --bfloat16"
    command = [sys.executable, recipe, "--icdar", labelled_folder, "--out", tmp_path / "run"]
    command += options.split()
    subprocess.run(command, check=True)
    model = create_model("edge", weights=None)
    model.load_weights(tmp_path / "run/best.weights.h5")
    assert len(Detector(model)(labelled_folder / "img_1.png")) == 5
    assert b"already finished" in subprocess.check_output(command)


def test_the_jax_backend_trains_without_tensorflow(labelled_folder):
    program = f"""
import sys
sys.modules["tensorflow"] = None
from keras_textdet import create_model, training
from keras_textdet.training.callbacks import FusedBatchNorm
model = create_model("edge", weights=None)
model.compile(optimizer="adam")
batches = training.dataset({str(labelled_folder)!r}, model, crop_size=64, batch_size=4)
history = model.fit(batches, steps_per_epoch=10, epochs=2, callbacks=[FusedBatchNorm()], verbose=0)
print(*history.history["loss"])
"""
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment)
    first, second = map(float, output.split())
    assert second < first


def test_the_process_ends_when_fit_fails_while_batches_are_being_made():
    program = """
import time, keras, numpy
from keras_textdet import training
from test_training import tiny_model

class Slow:
    def crop(self, size, unit, serial, rng):
        time.sleep(0.5 * (serial > 1))
        return numpy.zeros((size, size, 3), "uint8"), []

model = tiny_model()
failing = keras.callbacks.LambdaCallback(on_train_batch_end=lambda step, logs: 1 / (6 - step))
batches = training.dataset({Slow(): 1}, model, crop_size=32, batch_size=1)
model.fit(batches, steps_per_epoch=99, callbacks=[failing])
"""
    command = [sys.executable, "-c", program]
    result = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, timeout=120)
    assert (result.returncode, b"ZeroDivisionError" in result.stderr) == (1, True)
