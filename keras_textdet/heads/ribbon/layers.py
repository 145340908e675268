"""The output layers."""

from keras import KerasTensor

from keras_textdet.heads.layers import output_map
from keras_textdet.heads.rbox.layers import rbox_head
from keras_textdet.heads.ribbon.targets import LINE


def ribbon_head(features: KerasTensor) -> dict[str, KerasTensor]:
    direction = {"direction": output_map(features, "direction", 2, start=0.0)}
    return rbox_head(features) | rbox_head(features, LINE) | direction
