"""The models that have names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
    has_imagenet_weights: bool = True
    ships_tflite: bool = True  # the wheel has no room for the largest models twice

    @property
    def shipped(self) -> Path | None:
        """The file that `Detector` opens: int8 TFLite, or else weights that need Keras."""
        return next((path for path in (self.tflite, self.float_weights) if path.exists()), None)

    @property
    def tflite(self) -> Path:
        return WEIGHTS_FOLDER / f"{self.name}.tflite"

    @property
    def float_weights(self) -> Path:
        return WEIGHTS_FOLDER / f"{self.name}.safetensors"

    @property
    def provenance(self) -> Path:
        """JSON with the recipe that made the shipped weights, its arguments, and their parent."""
        return WEIGHTS_FOLDER / f"{self.name}.json"

    @property
    def recipe(self) -> str:
        return f"recipes/{self.name}.py"


def _decoded_with(model: Any, **settings: Any) -> Any:
    model.contract = replace(model.contract, **settings)
    return model


DEFAULT_MODEL = "edge"
EDGE_WIDTHS = {"stem": 16, "last_hidden": 256}
CARDS = {
    card.name: card
    for card in [
        Card(
            "edge",
            "words and lines in any picture, in real time on a CPU",
            # It is pruned in training, so ImageNet's weights come at the backbone's full widths.
            lambda models, weights: models.edge(
                models.mobilenetv4(weights, **({} if weights else EDGE_WIDTHS)), head="ribbon"
            ),
        ),
        Card(
            "large",
            "the most accurate, for a server or for labelling a set",
            lambda models, weights: models.paired(
                models.mobilenetv4(weights, **EDGE_WIDTHS), models.resnet18(weights, stages=3)
            ),
        ),
        Card(
            "afctpn_mobilenetv4",
            "long lines of text at any angle, in scripts with or without spaces",
            lambda models, weights: models.afctpn(
                models.mobilenetv4(weights), widths=(96, 48, 32), upright=True, unit="line"
            ),
        ),
        Card(
            "afctpn_resnet50",
            "the AFCTPN paper's faster model, for words",
            lambda models, weights: models.afctpn(models.resnet50(weights)),
            ships_tflite=False,
        ),
        Card(
            "afctpn_vgg16",
            "the AFCTPN paper's first model, for words",
            lambda models, weights: _decoded_with(
                models.afctpn(models.vgg16(weights)), core_threshold=0.6, mosaic=True
            ),
            ships_tflite=False,
        ),
        Card(
            "frb_resnet18",
            "the FRB paper's model, at a width that trains on a CPU",
            lambda models, weights: _decoded_with(models.frb(24), mosaic=True),
            has_imagenet_weights=False,
        ),
    ]
}
