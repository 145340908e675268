"""Each of the FRB paper's layers, against a version in loops that shares no code with it."""

import math
from itertools import product

import keras
import numpy as np
import pytest

from keras_textdet import layers

RNG = np.random.default_rng(0)


def features(height=5, width=6, channels=4):
    return RNG.normal(size=(1, height, width, channels)).astype(np.float32)


def scrambled(layer, inputs):
    """Its output, once every weight has a random value."""
    layer(inputs)
    for weight in layer.weights:
        scale = 1 / math.sqrt(np.prod(weight.shape[:-1]))
        values = RNG.normal(0, scale, weight.shape)
        weight.assign(abs(values) + 0.5 if weight.name == "moving_variance" else values)
    return keras.tree.map_structure(lambda y: np.asarray(y)[0], layer(inputs))


def same(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-4, rtol=2e-4)


def convolve(x, kernel, stride=1):
    size = len(kernel)
    x = np.pad(x, [(size // 2,) * 2] * 2 + [(0, 0)])
    rows, columns = (range(0, side - size + 1, stride) for side in x.shape[:2])
    return np.array(
        [[np.tensordot(x[i : i + size, j : j + size], kernel, 3) for j in columns] for i in rows]
    )


def pointwise(conv, x):
    return convolve(x, conv.kernel.numpy()) + (conv.bias.numpy() if conv.use_bias else 0)


def norm(layer, x):
    gamma, beta, mean, variance = layer.get_weights()
    return (x - mean) / np.sqrt(variance + layer.epsilon) * gamma + beta


def pool(x, size):
    rows, columns = (range(0, side, size) for side in x.shape[:2])
    return np.array([[x[i : i + size, j : j + size].max((0, 1)) for j in columns] for i in rows])


def gabor(layer, x):
    size, count = layer.kernel_size, layer.orientations
    x = np.concatenate([x] * count, -1) if layer.repeat_input else x
    k, channels = math.pi / 2 / math.sqrt(2) ** (layer.scale - 1), []
    for index, u in product(range(layer.filters), range(count)):
        mask, theta = np.ones((size, size)), u * math.pi / count
        for row, column in product(range(size), repeat=2):
            dx, dy = column - size // 2, row - size // 2
            wave = math.cos(k * (dx * math.cos(theta) + dy * math.sin(theta)))
            bell = k**2 / math.pi**2 * math.exp(-(k**2) * (dx**2 + dy**2) / (2 * math.pi**2))
            mask[row, column] = bell * (wave - math.exp(-(math.pi**2) / 2))
        mask = (mask - mask.min()) / (mask.max() - mask.min()) if size > 1 else np.ones((1, 1))
        channels.append(convolve(x, layer.kernel.numpy()[..., [index]] * mask[..., None, None]))
    return np.concatenate(channels, -1)


def attention(layer, x):
    return x / (1 + np.exp(-pointwise(layer.gate, x)))


def irnn(layer, x):
    x, sweeps = pointwise(layer.to_hidden, x), []
    height, width, channels = x.shape
    for index, (dy, dx) in enumerate([(0, 1), (0, -1), (1, 0), (-1, 0)]):
        matrix = layer.recurrent[index].numpy() if layer.learned else np.eye(channels)
        state = np.zeros((height + 2, width + 2, channels))
        for i, j in product(range(height)[:: dy or 1], range(width)[:: dx or 1]):
            state[i + 1, j + 1] = np.maximum(state[i + 1 - dy, j + 1 - dx] @ matrix + x[i, j], 0)
        sweeps.append(state[1:-1, 1:-1])
    return np.maximum(pointwise(layer.merge, np.concatenate(sweeps, -1)), 0)


def crf(layer, inputs):
    hidden = inputs
    for _ in range(layer.steps):
        refined = []
        for i, message in enumerate(layer.messages):
            total, first = 0, 0
            for other in (h for j, h in enumerate(hidden) if j != i):
                total += other @ message.kernel.numpy()[0, 0, first : first + other.shape[-1]]
                first += other.shape[-1]
            if layer.linear:
                refined.append(inputs[i] + total)
            else:
                leaked = np.where(total > 0, total, total * layer.slopes[i].alpha.numpy())
                refined.append(np.maximum(inputs[i] + leaked, 0))
        hidden = refined
    return hidden


def mfrm(layer, rows):
    a, b, c = (norm(layer.norms[i], pointwise(layer.narrow[i], rows[i])) for i in range(3))
    parts = [pool(attention(layer.attention, a), 4), pool(irnn(layer.irnn, b), 2), c]
    return pointwise(layer.merge, np.concatenate(crf(layer.crf, parts), -1))


def test_the_gabor_bank_has_the_published_values():
    bank = layers.gabor_bank(3, 4, 1)
    np.testing.assert_allclose(
        bank[..., 0], [[0.001, 0.883, 0.001], [0, 1, 0], [0.001, 0.883, 0.001]], atol=6e-4
    )
    np.testing.assert_allclose(
        bank[..., 1], [[0, 0.587, 0.851], [0.587, 1, 0.587], [0.851, 0.587, 0]], atol=6e-4
    )


@pytest.mark.parametrize(
    ("size", "orientations", "scale", "repeat"),
    [(1, 4, 1, False), (3, 4, 1, True), (5, 3, 4, False)],
)
def test_gabor_convolution_and_its_folded_form(size, orientations, scale, repeat):
    x = features()
    layer = layers.GaborConv2D(2, size, orientations=orientations, scale=scale, repeat_input=repeat)
    same(scrambled(layer, x), gabor(layer, x[0]))
    assert type(layer.folded()) is keras.layers.Conv2D
    same(layer.folded()(x), layer(x))


def test_attention():
    layer, x = layers.ChannelAttention(), features()
    same(scrambled(layer, x), attention(layer, x[0]))


@pytest.mark.parametrize("learned", [False, True])
@pytest.mark.parametrize("size", [(1, 1), (5, 16)])
def test_irnn(learned, size):
    layer, x = layers.IRNN(8, learned, reach=16), features(*size)
    same(scrambled(layer, x), irnn(layer, x[0]))


def test_the_irnn_gives_a_crop_what_it_gives_the_whole_frame():
    layer, frame = layers.IRNN(8, reach=8), abs(features(45, 80))
    same(scrambled(layer, frame)[27, 47], layer(frame[:, 20:36, 40:56])[0, 7, 7])


@pytest.mark.parametrize("linear", [False, True])
def test_crf_aggregation(linear):
    layer = layers.CRFAggregation(linear=linear)
    inputs = [features(channels=count) for count in (2, 3, 4)]
    for pair in zip(scrambled(layer, inputs), crf(layer, [x[0] for x in inputs]), strict=True):
        same(*pair)


def test_a_crf_that_was_saved_without_activations_stays_without():
    assert layers.CRFAggregation.from_config({"steps": 2}).linear
    block = layers.FeatureRepresentationBlock
    old = block.from_config({"filters": 2, "crf": True})
    assert old.mfrm.crf.linear
    assert block.from_config(old.get_config()).mfrm.crf.linear
    assert not block.from_config(block(2).get_config()).mfrm.crf.linear
    assert block.from_config({"filters": 2, "crf": False}).mfrm.crf is None


def test_mfrm():
    layer, rows = layers.MFRM(8), [features(side, side) for side in (8, 4, 2)]
    same(scrambled(layer, rows), mfrm(layer, [x[0] for x in rows]))


def test_the_feature_representation_block():
    layer, x = layers.FeatureRepresentationBlock(2), features(8, 8)
    actual, x, rows = scrambled(layer, x), x[0], []
    for row in ((0, 1), (2, 3), (4, 5, 6)):
        for index in row:
            x = np.maximum(norm(layer.norms[index], gabor(layer.convs[index], x)), 0)
        rows.append(x)
        x = pool(x, 2)
    for pair in zip(actual, [*rows[:2], mfrm(layer.mfrm, rows)], strict=True):
        same(*pair)


@pytest.mark.parametrize(
    ("make", "sides"),
    [
        (lambda **k: layers.GaborConv2D(2, 5, 2, "valid", 3, 2, True, **k), [8]),
        (layers.ChannelAttention, [8]),
        (lambda **k: layers.IRNN(8, reach=4, **k), [8]),
        (lambda **k: layers.IRNN(8, learned=True, **k), [8]),
        (lambda **k: layers.CRFAggregation(3, **k), [8, 8]),
        (lambda **k: layers.MFRM(8, crf=False, **k), [8, 4, 2]),
        (lambda **k: layers.FeatureRepresentationBlock(2, attention=False, **k), [8]),
    ],
)
def test_a_layer_works_alone_at_free_sizes_in_mixed_precision_and_saved(make, sides, tmp_path):
    def one_or_all(items):
        return items if len(items) > 1 else items[0]

    inputs = one_or_all([keras.Input((None, None, 4)) for _ in sides])
    x = one_or_all([features(side, side) for side in sides])
    model = keras.Model(inputs, make()(inputs))
    model.save(tmp_path / "layer.keras")
    loaded = keras.saving.load_model(tmp_path / "layer.keras")
    keras.tree.map_structure(same, loaded.predict_on_batch(x), model(x))
    assert all(y.dtype == "bfloat16" for y in keras.tree.flatten(make(dtype="mixed_bfloat16")(x)))
