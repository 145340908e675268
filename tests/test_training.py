import math
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from tiny import flat_weights, tiny_backbone, tiny_model

from keras_textdet import Detections, Detector, load_model, models, training
from keras_textdet.datasets import Dataset, Photo, Region, read_dataset
from keras_textdet.evaluation import predict, score
from keras_textdet.geometry.polygons import axes, rectangle
from keras_textdet.heads import proposals, quad, rbox
from keras_textdet.heads.labels import Labels
from keras_textdet.heads.loss import detection_loss
from keras_textdet.heads.quad.targets import UNIT
from keras_textdet.layers import conv_norm, depthwise_norm
from keras_textdet.sampling.splitting import split_into_words
from keras_textdet.training import joined_into_lines, recipe
from keras_textdet.training.callbacks import (
    FusedBatchNorm,
    Schedule,
    WideDepthwise,
    tenth_each_third,
)
from keras_textdet.training.distillation import Distilling

TILTED = (rectangle(-24, -8, 24, 8) @ axes(0.7) + 32).astype(np.float32)
QUIET = {"verbose": 0, "shuffle": False}


def batch_of(polygons, ignored, head=rbox):
    targets = head.encode(Labels(polygons, np.array(ignored, bool), (64, 64), 4))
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
    rbox_loss = partial(detection_loss, ["rbox"])
    renamed = np.roll(targets["distances"], -1, -1)
    turned = targets["angle"] + np.pi / 2
    assert rbox_loss(targets, targets) < 1e-4
    assert rbox_loss(targets, targets | {"angle": turned, "distances": renamed}) < 1e-4
    assert rbox_loss(targets, targets | {"angle": turned}) > 1
    assert rbox_loss(targets, targets | {"score": 1 - targets["score"]}) > 1


def test_a_model_learns_a_folder_from_nothing_and_trains_on_after_saving(labelled_folder, tmp_path):
    model, photos = tiny_model(keras.optimizers.Adam(1e-2)), read_dataset(labelled_folder)
    batches = training.dataset(labelled_folder, model, crop_size=128, batch_size=8)
    model.fit(
        batches, steps_per_epoch=300, callbacks=[FusedBatchNorm(), Schedule(steps=300)], **QUIET
    )
    model.save(tmp_path / "model.keras")
    loaded = load_model(tmp_path / "model.keras")
    assert (
        score(photos, predict(Detector(loaded, threshold=0.6, max_side=480), photos), "coverage").f
        > 0.9
    )
    loaded.fit(batches, steps_per_epoch=1, **QUIET)
    assert int(loaded.optimizer.iterations) == 301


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
        weights.append(flat_weights(model))
        assert bool(calls) == bool(callbacks)
    np.testing.assert_allclose(*weights, atol=1e-3)


@pytest.mark.parametrize("stride", [1, 2])
def test_wide_depthwise_kernels_get_the_stock_gradients(stride):
    pixels = keras.Input((None, None, 3))
    features = depthwise_norm(conv_norm(pixels, 4, name="a"), 5, stride, name="b")
    model, x = keras.Model(pixels, features), np.random.default_rng(0).random((2, 12, 10, 3))
    start, weights = model.get_weights(), []
    for callbacks in ([], [WideDepthwise()]):
        model.set_weights(start)
        model.compile(keras.optimizers.SGD(0.5), "mse")
        model.fit(x, x[:, ::stride, ::stride, :1], callbacks=callbacks, **QUIET)
        weights.append(flat_weights(model))
    assert abs(weights[0] - np.concatenate([w.ravel() for w in start])).max() > 0.01
    np.testing.assert_allclose(*weights, atol=1e-5)


def test_muon_moves_a_kernel_about_equally_in_every_direction():
    rng = np.random.default_rng(0)
    gradient = rng.normal(size=(3, 3, 16, 32)) * np.geomspace(1, 30, 32)
    kernel = keras.Variable(np.zeros_like(gradient), dtype="float32")
    recipe.muon(1.0).apply([keras.ops.convert_to_tensor(gradient, "float32")], [kernel])
    step = kernel.numpy().reshape(-1, 32)
    assert np.linalg.cond(step) < 2
    assert 0.15 < step.std() < 0.25
    assert (step * gradient.reshape(-1, 32)).sum() < 0


def test_lines_are_cut_at_the_spaces_that_a_detector_finds(labelled_folder):
    line, missed = rectangle(10, 20, 310, 50), rectangle(10, 100, 310, 130)
    regions = Region(line), Region(missed), Region(line + np.array([0, 160]), ignored=True)
    spans = [(14, 80), (95, 150), (230, 300)]  # the word between the last two is not found
    quads = [rectangle(a, y + 2, b, y + 27) for a, b in spans for y in (20, 180)]
    lines = Dataset("lines", (Photo(labelled_folder / "img_1.png", regions),), "line")
    words = split_into_words(lines, lambda pixels: Detections(quads, np.ones(6)))
    expected = [rectangle(10, 20, 80, 50), rectangle(95, 20, 310, 50), missed, regions[2].polygon]
    assert words.unit == "word"
    np.testing.assert_allclose([r.polygon for r in words.photos[0].regions], expected, atol=0.01)
    assert [r.ignored for r in words.photos[0].regions] == [False, False, False, True]


def test_the_papers_losses_by_hand():
    targets = batch_of([rectangle(8, 16, 56, 48)], [False], proposals)
    maps = {"score": targets["score"] / 2, "vertical": targets["vertical"] + math.log(2)}
    cells = targets["score"].sum()
    dice = 1 - (cells + 1) / (1.5 * cells + 1)
    loss = detection_loss(["proposals"], targets, maps, balanced=False)
    assert float(loss) == pytest.approx(dice + np.log(2), abs=1e-3)

    targets = batch_of([rectangle(8, 16, 56, 48)], [False], quad)
    for corners, expected in (
        (np.roll(targets["corners"], 2, -1), 0),
        (targets["corners"] + 3 / UNIT, 8 * 2.5 / (8 * 32)),
    ):
        loss = detection_loss(["quad"], targets, targets | {"corners": corners}, balanced=False)
        assert float(loss) == pytest.approx(expected, abs=1e-4)


def test_the_papers_schedule():
    assert [tenth_each_third(p) for p in (0, 0.33, 0.34, 0.7, 1)] == pytest.approx(
        [1, 1, 0.1, 0.01, 0.01]
    )


def test_the_ribbon_head_learns_words_lines_and_direction_from_nothing(labelled_folder, sign):
    words = read_dataset(labelled_folder)
    model = models.edge(tiny_backbone(), (16, 16, 16), head="ribbon")
    assert model.heads == ("ribbon",)
    model.compile(keras.optimizers.Adam(1e-2))
    cropping = training.Cropping(scale=(0.9, 1.1), turned_share=0)
    both = {training.Photos(each, cropping): 1 for each in (words, joined_into_lines(words))}
    batches = training.dataset(both, model, crop_size=128, batch_size=8, upside_down_share=0)
    model.fit(
        batches, steps_per_epoch=800, callbacks=[FusedBatchNorm(), Schedule(steps=800)], **QUIET
    )
    found = Detector(model, threshold=0.5, max_side=480)(sign[0])
    assert score(words.photos[:1], [found.quads], "coverage").f > 0.85
    assert (np.cos(np.radians(found.angles)) > 0.9).all()
    lines = found.line_members()  # so brief a run may split the row with the widest space
    assert lines in ([[0, 1], [2, 3], [4]], [[0, 1], [2], [3], [4]])


def test_afctpn_learns_a_folder_from_nothing(labelled_folder):
    photos, model = read_dataset(labelled_folder), models.afctpn(tiny_backbone(), widths=[16] * 4)
    model.compile(keras.optimizers.Adam(1e-2))
    batches = training.dataset(photos, model, crop_size=128, batch_size=8)
    model.fit(
        batches, steps_per_epoch=300, callbacks=[FusedBatchNorm(), Schedule(steps=300)], **QUIET
    )
    assert (
        score(photos, predict(Detector(model, threshold=0.5, max_side=480), photos), "coverage").f
        > 0.8
    )


def test_workers_give_tensorflow_the_same_batches_with_no_tuner_to_wait_for(labelled_folder):
    alone, forked = (
        training.dataset(labelled_folder, tiny_model(), crop_size=64, batch_size=2, workers=workers)
        for workers in (0, 1)
    )
    np.testing.assert_equal(*(list(each.take(2).as_numpy_iterator()) for each in (alone, forked)))
    assert forked.options().autotune.enabled is False


def test_limiting_the_kernels_keeps_the_maps(sign):
    model, pixels = tiny_model(), np.asarray(sign[0], np.float32)[None, :128, :128]
    before = model(pixels)
    recipe.limit_kernels(model, 0.05)
    assert model.get_layer("level_1_conv").kernel.numpy().std() == pytest.approx(0.05, rel=0.01)
    for name, values in model(pixels).items():
        np.testing.assert_allclose(values, before[name], atol=1e-4)


def test_distilling_trains_the_student_and_leaves_the_teacher(labelled_folder):
    student, teacher = tiny_model(), tiny_model()
    before, model = flat_weights(teacher), Distilling(student, teacher)
    model.compile("adam")
    pixels, targets = next(iter(training.dataset(labelled_folder, model, crop_size=64)))
    assert model.test_on_batch(pixels, targets) > student.test_on_batch(pixels, targets) + 1
    model.train_on_batch(pixels, targets)
    np.testing.assert_array_equal(flat_weights(teacher), before)
    np.testing.assert_array_equal(flat_weights(model.copy()), flat_weights(student))
    assert not np.allclose(flat_weights(student), before)


@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_learns_and_leaves_float32_maps(labelled_folder, precision):
    model = tiny_model().copy(precision)
    model.compile(keras.optimizers.Adam(1e-2))
    assert isinstance(model.optimizer, keras.optimizers.LossScaleOptimizer) == ("_f" in precision)
    assert model.get_layer("level_1_conv").compute_dtype == precision.removeprefix("mixed_")
    batches = training.dataset(labelled_folder, model, crop_size=64, batch_size=4)
    callbacks = [FusedBatchNorm(), Schedule(steps=60)]
    history = model.fit(batches, steps_per_epoch=30, epochs=2, callbacks=callbacks, **QUIET).history
    assert history["loss"][1] < history["loss"][0]
    assert model(np.zeros((1, 32, 32, 3)))["distances"].dtype == "float32"


def test_the_jax_backend_trains_without_tensorflow(labelled_folder, tmp_path):
    program = f"""
import sys
sys.modules["tensorflow"] = None
from keras_textdet import models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training.run import Run
from tiny import tiny_backbone, tiny_model
assert models.paired(tiny_backbone(), tiny_backbone()).contract.head == "ribbon"
photos, model = read_dataset({str(labelled_folder)!r}), tiny_model()
run = Run({str(tmp_path)!r}, [photos], steps=100, validations=1)
batches = training.dataset(photos, model, crop_size=64, batch_size=4)
print(*model.fit(batches, **run.fit_options()).history["loss"])
"""
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    command = [sys.executable, "-c", program]
    output = subprocess.check_output(command, env=environment, cwd=Path(__file__).parent)
    first, second = map(float, output.split())
    assert second < first
    assert load_model(tmp_path / "model.keras").contract.head == "rbox"


def test_the_process_ends_when_fit_fails_while_batches_are_being_made():
    program = """
import time, keras, numpy
from keras_textdet import training
from tiny import tiny_model

class Slow:
    def crop(self, draw):
        time.sleep(0.5 * (draw.serial > 1))
        return numpy.zeros((32, 32, 3), "uint8"), {"word": []}

model = tiny_model()
failing = keras.callbacks.LambdaCallback(on_train_batch_end=lambda step, logs: 1 / (6 - step))
batches = training.dataset({Slow(): 1}, model, crop_size=32, batch_size=1)
model.fit(batches, steps_per_epoch=99, callbacks=[failing])
"""
    command = [sys.executable, "-c", program]
    result = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, timeout=120)
    assert (result.returncode, b"ZeroDivisionError" in result.stderr) == (1, True)
