"""Outputs that a model has only while it trains."""

from keras import KerasTensor

from keras_textdet.models import TextModel


class Scaffolded(TextModel):
    """Trains `model` in place, with `extra` outputs for a subclass's loss."""

    def __init__(self, model: TextModel, extra: dict[str, KerasTensor]) -> None:
        super().__init__(model.input, model.output | extra, model.contract, model.name)
        self.balanced = model.balanced
        self._copy_plain = lambda precision: model.copy(precision)  # a function, so it is not saved

    def copy(self, precision: str = "float32") -> TextModel:
        """Without the extra outputs."""
        return self._copy_plain(precision)
