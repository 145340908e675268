"""The models that have names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

WEIGHTS_FOLDER = Path(__file__).parent / "weights"


@dataclass(frozen=True)
class Card:
    """`build` takes the `models` package, so that listing cards loads no Keras, and `weights`."""

    name: str
    purpose: str
    build: Callable[[ModuleType, str | None], Any]

    @property
    def tflite(self) -> Path:
        return WEIGHTS_FOLDER / f"{self.name}.tflite"

    @property
    def float_weights(self) -> Path:
        return WEIGHTS_FOLDER / f"{self.name}.safetensors"

    @property
    def recipe(self) -> str:
        return f"recipes/{self.name}.py"


DEFAULT_MODEL = "edge"
CARDS = {
    card.name: card
    for card in [
        Card(
            "edge",
            "words in any photo, in real time on a CPU",
            lambda models, weights: models.edge(models.mobilenetv4(weights)),
        ),
    ]
}
