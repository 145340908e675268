"""The output layers."""

from keras import KerasTensor

from keras_textdet.heads.layers import output_map, score_map


def rbox_head(features: KerasTensor) -> dict[str, KerasTensor]:
    return {
        "score": score_map(features),
        "distances": output_map(features, "distances", 4, start=2.7),
        "angle": output_map(features, "angle", 1, start=0.0),
    }
