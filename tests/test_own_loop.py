"""A researcher's own data, backbone and loop."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from pictures import assert_same_boxes
from tiny import tiny_backbone

from keras_textdet import create_model, models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation import predict, score
from keras_textdet.inference.passes import decode
from keras_textdet.training import recipe
from keras_textdet.training.callbacks import FScore


@pytest.mark.parametrize("head", ["rbox", "ribbon"])
@pytest.mark.usefixtures("eagerly")
def test_ones_own_tf_data_gets_targets_that_decode_to_its_labels(sign, head):
    model, pixels = models.edge(tiny_backbone(), (4, 4, 4), head=head), np.asarray(sign[0])
    polygons = tf.ragged.constant([*sign[1].tolist(), [[0.0, 0.0]] * 6], ragged_rank=1)
    ignored = [False] * 4 + [True, False]
    examples = tf.data.Dataset.from_tensors((pixels, polygons, ignored))
    batches = training.with_targets(examples, model).batch(1)
    maps = {name: values[0] for name, values in next(batches.as_numpy_iterator())[1].items()}
    found = decode(maps, model.contract, 0.5).in_reading_order()
    assert_same_boxes(found.quads, sign[1][:4], 0.95)
    model.compile("adam")
    losses = model.fit(batches, epochs=3, shuffle=False, verbose=0).history["loss"]
    assert losses[-1] < losses[0]


def test_targets_name_a_size_or_a_unit_that_does_not_fit():
    model = models.edge(tiny_backbone(), (4, 4, 4))
    with pytest.raises(ValueError, match="multiples of 32; received 100x64"):
        training.targets(model, (64, 100, 3), [])
    with pytest.raises(ValueError, match="received 'line'"):
        training.targets(model, (64, 64), [], unit="line")


@pytest.mark.usefixtures("eagerly")
def test_f_is_logged_for_other_callbacks_to_read(detector, labelled_folder):
    photos, model = read_dataset(labelled_folder), create_model("edge")
    recipe.freeze(model, "(?!score)")
    model.compile(keras.optimizers.SGD(0.0))
    batches = training.dataset(photos, model, crop_size=64, batch_size=1)
    history = model.fit(
        batches, steps_per_epoch=1, shuffle=False, verbose=0, callbacks=[FScore(labelled_folder)]
    )
    assert history.history["val_f"] == [score(photos, predict(detector, photos)).f] == [1]


def test_a_backbone_built_for_224_pixels_takes_any_size():
    x = pixels = keras.Input((224, 224, 3))
    pyramid = [(x := layers.Conv2D(4, 3, 2, "same")(x)) for _ in range(5)]
    model = models.edge(backbone := keras.Model(pixels, pyramid[1:]), (4, 4, 4))
    assert model(np.zeros((1, 64, 320, 3)))["score"].shape == (1, 16, 80, 1)
    assert backbone.layers[1] in model.layers

    fixed = layers.Reshape((7, 7, 4))(layers.Dense(196)(layers.Flatten()(x)))
    with pytest.raises(ValueError, match=r"build it for \(None, None, 3\)"):
        models.edge(keras.Model(pixels, [*pyramid[1:4], fixed]))
