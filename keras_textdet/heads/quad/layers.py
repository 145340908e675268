"""The output layers."""

from keras import KerasTensor

from keras_textdet.heads.layers import output_map
from keras_textdet.heads.rbox.layers import rbox_head


def quad_head(features: KerasTensor) -> dict[str, KerasTensor]:
    """The rotated-box head's maps, and the corners beside them: 1 + 4 + 1 + 8 channels."""
    return rbox_head(features) | {"corners": output_map(features, "corners", 8, start=0.0)}
