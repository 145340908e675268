"""Heads: features to named maps. `geometry` holds the meaning of each map."""

from keras import KerasTensor, initializers, layers


def rbox_head(features: KerasTensor) -> dict[str, KerasTensor]:
    """Each map is its own output, so that int8 gives each its own range."""
    return {
        "score": _score(features),
        "distances": _map(features, "distances", 4, start=2.7),
        "angle": _map(features, "angle", 1, start=0.0),
    }


def quad_head(features: KerasTensor) -> dict[str, KerasTensor]:
    """The rotated-box head's maps, and the corners beside them: 1 + 4 + 1 + 8 channels."""
    return rbox_head(features) | {"corners": _map(features, "corners", 8, start=0.0)}


def proposals_head(features: KerasTensor, upright: bool = False) -> dict[str, KerasTensor]:
    maps = {"score": _score(features), "vertical": _map(features, "vertical", 2, start=2.7)}
    if upright:
        maps["horizontal"] = _map(features, "horizontal", 2, start=2.7)
        maps["upright"] = _map(features, "upright", 1, start=-2.0, activation="sigmoid")
    return maps


def _score(features: KerasTensor) -> KerasTensor:
    return _map(features, "score", 1, start=-3.0, activation="sigmoid")


def _map(
    features: KerasTensor, name: str, channels: int, start: float, activation: str | None = None
) -> KerasTensor:
    return layers.Conv2D(
        channels,
        1,
        activation=activation,
        kernel_initializer=initializers.RandomNormal(stddev=0.01),
        bias_initializer=initializers.Constant(start),
        dtype="float32",
        name=name,
    )(features)
