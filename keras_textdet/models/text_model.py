"""The Keras model that every architecture returns."""

from dataclasses import asdict
from typing import Any

import keras
from keras import KerasTensor

from keras_textdet.geometry import HEADS
from keras_textdet.runtimes.contract import Contract
from keras_textdet.training.losses import detection_loss


@keras.saving.register_keras_serializable("keras_textdet")
class TextModel(keras.Model):
    """A functional model from pixels to maps, which knows its loss and how it is decoded.

    It trains all the `heads` whose maps it has, and is decoded by the one that `contract` names.
    Set `balanced` to False before `fit` for the papers' plain losses; see `training.losses`.
    """

    def __init__(
        self,
        pixels: KerasTensor,
        maps: dict[str, KerasTensor],
        contract: Contract,
        name: str | None = None,
    ) -> None:
        super().__init__(pixels, maps, name=name)
        self.contract = contract
        self.heads = tuple(
            name for name, head in HEADS.items() if head.CHANNELS.keys() <= maps.keys()
        )
        self.balanced = True

    def compute_loss(
        self,
        x: Any = None,
        y: Any = None,
        y_pred: Any = None,
        sample_weight: Any = None,
        training: bool = True,
    ) -> Any:
        """The heads' own loss, unless `compile` was given another."""
        if self.loss is not None:
            return super().compute_loss(x, y, y_pred, sample_weight, training)
        return sum(self.losses, detection_loss(self.heads, y, y_pred, self.balanced))

    def get_config(self) -> dict[str, Any]:
        graph = keras.Model(self.input, self.output, name=self.name)
        return {"graph": graph.get_config(), "contract": asdict(self.contract)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "TextModel":
        contract = Contract.from_stored(config["contract"])
        graph = keras.Model.from_config(config["graph"], custom_objects)
        return cls(graph.input, graph.output, contract, name=graph.name)
