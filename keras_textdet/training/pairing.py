"""Teaching the second network of `models.paired` to find text by itself."""

from typing import Any

from keras_textdet.models import TextModel
from keras_textdet.models.architectures import SECOND, as_second
from keras_textdet.training.scaffolding import Scaffolded


class AlsoAlone(Scaffolded):
    """Trains a `paired` model in place, with one more head on its second network alone.

    That network would otherwise learn only from the few cells where the first one is wrong.
    """

    def __init__(self, pair: TextModel) -> None:
        opinion = pair.get_layer(f"{SECOND}opinion").output
        alone = {SECOND + name: as_second(pair.get_layer(name))(opinion) for name in pair.output}
        super().__init__(pair, alone)

    def own_loss(self, x: Any, y: Any, y_pred: Any) -> Any:
        alone = {name: y_pred[SECOND + name] for name in y_pred if SECOND + name in y_pred}
        return super().own_loss(x, y, y_pred) + super().own_loss(x, y, alone)
