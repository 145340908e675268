"""The architectures that go over any Keras feature pyramid."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import KerasTensor

from keras_textdet.contract import Contract, Unit
from keras_textdet.heads.proposals.layers import proposals_head
from keras_textdet.heads.rbox.layers import rbox_head
from keras_textdet.heads.ribbon.layers import ribbon_head
from keras_textdet.layers import conv_norm, u_decoder
from keras_textdet.models.text_model import TextModel

DECODER_STRIDES = (16, 8, 4, 2)
EDGE_DECODER = (96, 48, 32)
SECOND = "second_"  # what the names of the layers that `paired` adds to `edge` start with
EDGE_HEADS: dict[str, Callable[[KerasTensor], dict[str, KerasTensor]]] = {
    "rbox": rbox_head,
    "ribbon": ribbon_head,
}


def edge(
    backbone: keras.Model, widths: Sequence[int] = EDGE_DECODER, *, head: str = "rbox"
) -> TextModel:
    """A light decoder, with `widths` at strides 16, 8 and 4, under a head.

    The "rbox" head finds words. The "ribbon" head adds lines, curves and the direction of reading.
    """
    if head not in EDGE_HEADS:
        raise ValueError(f"head must be one of {list(EDGE_HEADS)}; received {head!r}")
    backbone = _with_free_sides(backbone)
    maps = EDGE_HEADS[head](_decoded(backbone, 4, widths))
    contract = Contract(head, stride=4, mosaic=head == "ribbon")
    return TextModel(backbone.inputs[0], maps, contract, name="edge")


def paired(
    first: keras.Model, second: keras.Model, widths: Sequence[int] = (256, 128, 64)
) -> TextModel:
    """`edge`'s network on the `first` backbone, corrected by one with `widths` on the `second`.

    The correction starts at zero, so with a trained `edge`'s weights it starts as good as that is.
    """
    first, second = _with_free_sides(first), _with_free_sides(second)
    pixels, features = first.inputs[0], _decoded(first, 4, EDGE_DECODER)
    network = keras.Model(second.inputs[0], _decoded(second, 4, widths))
    beside = keras.models.clone_model(network, pixels, clone_function=as_second)
    beside.set_weights(network.get_weights())

    opinion = keras.layers.Identity(name=f"{SECOND}opinion")(beside.output)
    both = [
        conv_norm(x, 48, relu=False, name=f"{SECOND}weigh_{index}")
        for index, x in enumerate([features, opinion])
    ]
    x = conv_norm(keras.layers.Add(name=f"{SECOND}both")(both), 48, 3, name=f"{SECOND}compare")
    x = conv_norm(x, features.shape[-1], relu=False, name=f"{SECOND}correction")
    maps = ribbon_head(keras.layers.Add(name=f"{SECOND}corrected")([features, x]))
    model = TextModel(pixels, maps, Contract("ribbon", stride=4, mosaic=True), name="paired")
    scale = model.get_layer(f"{SECOND}correction_bn").gamma
    scale.assign(keras.ops.zeros(scale.shape))
    return model


def as_second(layer: keras.Layer) -> Any:
    """A new layer like this one, named as a part of `paired`'s second network."""
    return layer.from_config(layer.get_config() | {"name": SECOND + layer.name})


def afctpn(
    backbone: keras.Model,
    stride: int = 4,
    *,
    widths: Sequence[int] = (128, 64, 48, 32),
    upright: bool = False,
    unit: Unit = "word",
) -> TextModel:
    """The anchor-free connectionist text proposal network (Huang and Xu 2019).

    Args:
        backbone: Any model from RGB pixels to features at strides that double, up to 32.
        stride: Of the maps, and so the width of a proposal: 16, 8, 4 or 2.
        widths: The decoder's channels at those four strides.
        upright: Add the maps for steep and upright text, which the paper does not treat.
        unit: Whether it is to learn words or lines.
    """
    if stride not in DECODER_STRIDES:
        raise ValueError(f"stride must be one of {DECODER_STRIDES}; received {stride!r}")
    backbone = _with_free_sides(backbone)
    maps = proposals_head(_decoded(backbone, stride, widths), upright)
    return TextModel(backbone.inputs[0], maps, Contract("proposals", stride, unit), name="afctpn")


def _with_free_sides(backbone: keras.Model) -> keras.Model:
    """The same layers on an input of any size, as one built for ImageNet's 224 pixels needs."""
    if backbone.inputs[0].shape[1:3] == (None, None):
        return backbone
    try:
        pixels = keras.Input((None, None, 3), name="pixels")
        free = keras.models.clone_model(backbone, pixels, clone_function=lambda layer: layer)
        free(keras.ops.zeros((1, 64, 96, 3)))
    except Exception as error:  # each backend has its own kinds
        raise ValueError(
            f"the backbone works only at {backbone.inputs[0].shape[1:]}; build it for "
            "(None, None, 3), without layers that need one size, such as Flatten"
        ) from error
    return free


def _decoded(backbone: keras.Model, stride: int, widths: Sequence[int]) -> KerasTensor:
    """The backbone's features, merged from its coarsest down to `stride`."""
    side = 256
    shapes = keras.tree.flatten(backbone(keras.KerasTensor((1, side, side, 3))))
    pyramid = {round(side / s.shape[1]): x for s, x in zip(shapes, backbone.outputs, strict=True)}
    if max(pyramid) not in (*DECODER_STRIDES, 32) or max(pyramid) < stride:
        raise ValueError(f"the backbone must end at stride {stride} to 32; it has {list(pyramid)}")
    levels = [level for level in DECODER_STRIDES if stride <= level < max(pyramid)]
    return u_decoder(
        pyramid[max(pyramid)],
        [pyramid.get(level) for level in levels],
        [widths[DECODER_STRIDES.index(level)] for level in levels],
    )
