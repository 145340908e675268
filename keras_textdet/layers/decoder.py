"""The U-shaped decoder that merges a feature pyramid into a finer level."""

from collections.abc import Sequence

from keras import KerasTensor, layers

from keras_textdet.layers.blocks import conv_norm


def u_decoder(
    x: KerasTensor, skips: Sequence[KerasTensor | None], widths: Sequence[int]
) -> KerasTensor:
    """Doubles `x` once for each of `widths`, adding the skip of that size where there is one."""
    for level, (skip, width) in enumerate(zip(skips, widths, strict=True)):
        name = f"decoder_{level}"
        # Narrowing before upsampling does a quarter of the work of narrowing after it.
        x = conv_norm(x, width, relu=False, name=f"{name}_narrow")
        x = layers.UpSampling2D(name=f"{name}_upsample")(x)
        if skip is not None:
            skip = conv_norm(skip, width, relu=False, name=f"{name}_skip")
            x = layers.Add(name=f"{name}_add")([x, skip])
        x = conv_norm(x, width, 3, name=f"{name}_merge")
    return x
