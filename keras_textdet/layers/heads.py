"""Heads: features to named maps. `geometry` holds the meaning of each map."""

from keras import KerasTensor, initializers, layers


def rbox_head(features: KerasTensor) -> dict[str, KerasTensor]:
    """Each map is its own output, so that int8 gives each its own range."""
    return {
        "score": _map(features, "score", 1, start=-3.0, activation="sigmoid"),
        "distances": _map(features, "distances", 4, start=2.7),
        "angle": _map(features, "angle", 1, start=0.0),
    }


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
