import keras
import numpy as np
import pytest
from tiny import tiny_backbone

from keras_textdet import Detector, create_model, layers, load_model, models, training
from keras_textdet.errors import ModelError
from keras_textdet.layers.nesting import named_layers
from keras_textdet.training import recipe
from keras_textdet.training.pairing import AlsoAlone
from keras_textdet.zoo import CARDS, cards, float_weights

# timm's own features for `WAVES`, from stride 2: their mean size, and the last cell's sum over
# each quarter of the channels.
TIMM_FEATURES = {
    models.resnet50: [
        (3.6797, [65.2643, 81.1683, 35.0504, 60.7572]),
        (1.0282, [64.1779, 76.4753, 83.7315, 77.0609]),
        (1.7898, [275.5718, 246.341, 258.8542, 259.0674]),
        (0.8814, [200.8503, 232.0176, 194.1955, 270.3735]),
        (0.0513, [38.494, 36.5194, 25.1109, 37.4556]),
    ],
    models.vgg16: [
        (2.7967, [136.2302, 107.1681, 57.1861, 120.7547]),
        (1.8905, [501.2654, 185.7797, 200.5451, 267.5042]),
        (0.544, [282.0706, 211.2, 79.9907, 154.3712]),
        (0.189, [25.2743, 28.7255, 29.8462, 36.9037]),
    ],
}
WAVES = (
    (127.5 + 127.5 * np.sin(0.37 * np.arange(64 * 96 * 3))).astype(np.uint8).reshape(1, 64, 96, 3)
)
QUIET = {"verbose": 0, "shuffle": False}


@pytest.mark.parametrize("backbone", TIMM_FEATURES)
def test_a_backbone_matches_the_original(backbone):
    for features, (size, sums) in zip(
        backbone("imagenet")(WAVES), TIMM_FEATURES[backbone], strict=True
    ):
        assert np.abs(features).mean() == pytest.approx(size, abs=1e-3)
        np.testing.assert_allclose(np.reshape(features[0, -1, -1], (4, -1)).sum(1), sums, rtol=1e-3)


@pytest.mark.parametrize("stride", [16, 8, 4, 2])
def test_afctpn_gives_a_score_and_two_distances_at_each_stride(stride):
    for backbone in (tiny_backbone(), models.vgg16(None)):
        maps = models.afctpn(backbone, stride)(keras.KerasTensor((1, 64, 96, 3)))
        grid = (1, 64 // stride, 96 // stride)
        assert {name: m.shape for name, m in maps.items()} == {
            "score": (*grid, 1),
            "vertical": (*grid, 2),
        }


def test_a_pair_starts_as_its_first_network_and_trains_the_second_alone_too(labelled_folder):
    first = models.edge(tiny_backbone(), head="ribbon")
    pair = models.paired(tiny_backbone(), tiny_backbone(), widths=(8, 8, 8))
    recipe.adopt(pair, first)
    keras.tree.map_structure(np.testing.assert_array_equal, pair(WAVES), first(WAVES))

    pair.balanced = False
    model = AlsoAlone(pair)
    assert not model.balanced
    model.compile(keras.optimizers.SGD(1e-2), run_eagerly=True)
    kernel = pair.get_layer("second_decoder_2_merge_conv").kernel
    before = kernel.numpy()
    batches = training.dataset(labelled_folder, model, crop_size=64, batch_size=2)
    model.fit(batches, steps_per_epoch=1, **QUIET)
    assert (kernel.numpy() != before).any()  # no gradient passes a correction of zero
    assert model.copy().output.keys() == first.output.keys()


def test_other_strides_are_refused():
    with pytest.raises(ValueError, match="received 3"):
        models.afctpn(tiny_backbone(), stride=3)


@pytest.mark.parametrize("name", CARDS)
@pytest.mark.usefixtures("eagerly")
def test_every_zoo_model_trains_by_the_plain_route_and_opens_whole(name, labelled_folder, tmp_path):
    model, losses = create_model(name, "text" if CARDS[name].shipped else None), []
    model.compile(keras.optimizers.SGD(1e-4))
    mine = keras.callbacks.LambdaCallback(on_epoch_end=lambda _, logs: losses.append(logs["loss"]))
    batches = training.dataset(labelled_folder, model, crop_size=64, batch_size=2)
    model.fit(batches, steps_per_epoch=1, callbacks=[mine], **QUIET)
    assert 0 < losses[0] < np.inf
    model.balanced = False
    model.save(tmp_path / "model.keras")
    loaded = load_model(tmp_path / "model.keras")
    assert (loaded.contract, loaded.balanced) == (model.contract, False)
    keras.tree.map_structure(np.testing.assert_array_equal, loaded(WAVES), model(WAVES))


def test_a_name_without_weights_says_so_and_names_its_recipe(monkeypatch, tmp_path):
    monkeypatch.setattr(cards, "WEIGHTS_FOLDER", tmp_path)
    for ask in (create_model, Detector):
        with pytest.raises(ModelError, match=r"no trained weights.*recipes/afctpn_vgg16\.py"):
            ask("afctpn_vgg16")
    with pytest.raises(ModelError, match="no ImageNet weights fit"):
        create_model("frb_resnet18", "imagenet")


def test_the_shipped_files_keep_to_their_sizes():
    sizes = {
        name: sum(f.stat().st_size for f in card.tflite.parent.glob(f"{name}.*"))
        for name, card in CARDS.items()
    }
    assert sum(sizes.values()) <= 75e6
    assert sizes["afctpn_resnet50"] <= 26e6
    assert sizes["frb_resnet18"] <= 8e6


@pytest.mark.parametrize(("limit", "tolerance"), [(np.inf, 1e-3), (0, 1 / 250)])
def test_compact_weights_come_back_close(limit, tolerance, tmp_path, monkeypatch):
    monkeypatch.setattr(float_weights, "MOST_HALF_PRECISION_WEIGHTS", limit)
    saved, loaded = models.frb(2), models.frb(2)
    float_weights.save_float_weights(saved, tmp_path / "weights")
    float_weights.load_float_weights(loaded, tmp_path / "weights")
    for before, after in zip(saved.get_weights(), loaded.get_weights(), strict=True):
        assert abs(before - after).max() <= tolerance * abs(before).max()


@pytest.mark.parametrize("switch", [None, "gabor", "attention", "irnn", "crf"])
def test_each_of_frbs_switches_removes_its_block_and_no_other(switch):
    blocks = {
        "gabor": layers.GaborConv2D,
        "attention": layers.ChannelAttention,
        "irnn": layers.IRNN,
        "crf": layers.CRFAggregation,
    }
    model = models.frb(2, **({switch: False} if switch else {}))
    kinds = {type(layer) for layer in named_layers(model).values()}
    assert {name for name, kind in blocks.items() if kind in kinds} == blocks.keys() - {switch}
    channels = {name: values.shape[1:] for name, values in model(WAVES).items()}
    assert channels == {
        "score": (16, 24, 1),
        "distances": (16, 24, 4),
        "angle": (16, 24, 1),
        "corners": (16, 24, 8),
    }


@pytest.mark.usefixtures("eagerly")
def test_the_papers_full_width_takes_a_training_step(labelled_folder):
    model = models.frb(512, irnn="learned")
    block = model.get_layer("frb")
    assert block.output[0].shape[-1] == 512 * 4
    watched = block.convs[0].kernel, block.mfrm.irnn.recurrent[0]
    before = [weight.numpy() for weight in watched]
    model.compile(keras.optimizers.SGD(0.01))
    batches = training.dataset(labelled_folder, model, crop_size=64, batch_size=1)
    assert np.isfinite(model.fit(batches, steps_per_epoch=1, **QUIET).history["loss"]).all()
    assert all((weight.numpy() != old).any() for weight, old in zip(watched, before, strict=True))
