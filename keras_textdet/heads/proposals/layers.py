"""The output layers."""

from keras import KerasTensor

from keras_textdet.heads.layers import output_map, score_map


def proposals_head(features: KerasTensor, upright: bool = False) -> dict[str, KerasTensor]:
    maps = {
        "score": score_map(features),
        "vertical": output_map(features, "vertical", 2, start=2.7),
    }
    if upright:
        maps["horizontal"] = output_map(features, "horizontal", 2, start=2.7)
        maps["upright"] = output_map(features, "upright", 1, start=-2.0, activation="sigmoid")
    return maps
