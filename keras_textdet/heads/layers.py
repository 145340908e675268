"""Output layers. Each map is its own output, so that int8 gives each its own range."""

from keras import KerasTensor, initializers, layers


def score_map(features: KerasTensor, name: str = "score") -> KerasTensor:
    return output_map(features, name, 1, start=-3.0, activation="sigmoid")


def output_map(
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
