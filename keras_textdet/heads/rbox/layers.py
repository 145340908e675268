"""The output layers."""

from keras import KerasTensor

from keras_textdet.heads.layers import output_map, score_map


def rbox_head(features: KerasTensor, prefix: str = "") -> dict[str, KerasTensor]:
    return {
        f"{prefix}score": score_map(features, f"{prefix}score"),
        f"{prefix}distances": output_map(features, f"{prefix}distances", 4, start=2.7),
        f"{prefix}angle": output_map(features, f"{prefix}angle", 1, start=0.0),
    }
