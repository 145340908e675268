"""The U-shaped decoder that merges a feature pyramid into its finest level."""

from collections.abc import Sequence

from keras import KerasTensor, layers

from keras_textdet.layers.blocks import conv_norm


def u_decoder(pyramid: Sequence[KerasTensor], widths: Sequence[int]) -> KerasTensor:
    """`pyramid` runs from fine to coarse, halving; `widths` has one entry a merge, coarse first."""
    *skips, x = pyramid
    for level, (skip, width) in enumerate(zip(reversed(skips), widths, strict=True)):
        name = f"decoder_{level}"
        # Narrowing before upsampling does a quarter of the work of narrowing after it.
        x = conv_norm(x, width, relu=False, name=f"{name}_narrow")
        x = layers.UpSampling2D(name=f"{name}_upsample")(x)
        skip = conv_norm(skip, width, relu=False, name=f"{name}_skip")
        x = conv_norm(layers.Add(name=f"{name}_add")([x, skip]), width, 3, name=f"{name}_merge")
    return x
