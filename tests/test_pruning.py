import keras
import numpy as np
import pytest
from tiny import flat_weights

from keras_textdet import models, training
from keras_textdet.export.rewrites import for_inference
from keras_textdet.layers import conv_norm, depthwise_norm, normalised_pixels
from keras_textdet.models.channels import links, narrowed
from keras_textdet.training import recipe
from keras_textdet.training.pruning import pruned

PICTURES = np.random.default_rng(0).integers(0, 256, (8, 64, 64, 3), np.uint8)


def wide_model():
    keras.utils.set_random_seed(0)
    pixels = keras.Input((None, None, 3))
    x = conv_norm(normalised_pixels(pixels), 32, 3, 2, name="stem")
    fine = conv_norm(x, 16, 3, 2, name="fine")
    x = depthwise_norm(conv_norm(fine, 48, name="expand"), 3, 2, name="depthwise")
    coarse = conv_norm(x, 16, relu=False, name="project")
    model = models.edge(keras.Model(pixels, [fine, coarse]), (16, 16, 16))
    rng = np.random.default_rng(1)
    for weight in model.weights:
        if weight.name in ("gamma", "beta", "moving_mean"):
            weight.assign(weight + rng.normal(0, 0.2, weight.shape))
    return model


def features(model):
    return keras.Model(model.input, model.get_layer("score").input)(PICTURES).numpy()


def widths(model):
    return [model.get_layer(f"{name}_conv").filters for name in ("stem", "expand")]


def test_only_channels_with_one_reader_behind_a_relu_can_go():
    found = [(link.writer.name, link.gate.name, link.reader.name) for link in links(wide_model())]
    assert found == [
        ("stem_conv", "stem_bn", "fine_conv"),
        ("expand_conv", "depthwise_bn", "project_conv"),
    ]
    with pytest.raises(ValueError, match="'fine' names no convolution that can be pruned"):
        pruned(wide_model(), {"fine": 8}, PICTURES)


def test_exports_leave_out_the_channels_that_are_off_and_keep_the_maps():
    model = wide_model()
    assert narrowed(model) is model
    for link in links(model):
        link.switch_off(np.arange(link.writer.filters) % 4 == 1)
    graph = for_inference(model)
    assert (widths(model), widths(graph)) == ([32, 48], [24, 36])
    np.testing.assert_allclose(features(narrowed(model)), features(model), atol=1e-5)
    np.testing.assert_allclose(graph(PICTURES)["angle"], model(PICTURES)["angle"], atol=1e-5)


def test_a_channel_that_repeats_another_goes_at_no_cost():
    model = wide_model()
    for name in ("stem_conv", "stem_bn"):
        layer = model.get_layer(name)
        layer.set_weights([np.repeat(w[..., :16], 2, -1) for w in layer.get_weights()])
    before = flat_weights(model)
    narrow = pruned(model, {"stem": 16}, PICTURES)
    assert widths(narrow) == [16, 48]
    assert abs(features(narrow) - features(model)).mean() < 0.01 * features(model).mean()
    np.testing.assert_array_equal(flat_weights(model), before)


def test_a_pruned_model_trains_on(labelled_folder):
    model = pruned(wide_model(), {"stem": 16, "expand": 32}, PICTURES)
    before = flat_weights(model)
    model.compile(recipe.muon(0.01))
    batches = training.dataset(labelled_folder, model, crop_size=64, batch_size=4)
    model.fit(batches, steps_per_epoch=5, shuffle=False, verbose=0)
    assert 0 < abs(flat_weights(model) - before).max() < np.inf
    assert widths(model) == [16, 32]
