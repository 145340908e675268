"""Decoders, which merge a feature pyramid into a finer level."""

from collections.abc import Sequence

from keras import KerasTensor, layers

from keras_textdet.layers.blocks import conv_norm, deconv_norm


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


def deconvolution_decoder(fine: KerasTensor, middle: KerasTensor, x: KerasTensor) -> KerasTensor:
    """The FRB paper's: from features at strides 8, 16 and 32 to 32 channels at stride 4."""
    for level, (skip, width) in enumerate([(middle, 256), (fine, 128)]):
        name = f"decoder_{level}"
        skip = conv_norm(skip, width, relu=False, name=f"{name}_skip")
        x = layers.Add(name=f"{name}_add")([deconv_norm(x, width, name=name), skip])
    # The last deconvolution keeps the size, and at stride 1 it is a convolution.
    return conv_norm(deconv_norm(x, 64, name="decoder_2"), 32, 3, name="decoder_3")
