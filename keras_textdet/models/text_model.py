"""The Keras model that every architecture returns."""

import json
from dataclasses import asdict
from typing import Any

import keras
from keras import KerasTensor, layers, ops

from keras_textdet import replicas
from keras_textdet.contract import Contract
from keras_textdet.heads import heads_in
from keras_textdet.heads.loss import detection_loss
from keras_textdet.layers.nesting import named_layers

ALWAYS_FLOAT32 = (layers.InputLayer, layers.Rescaling)


@keras.saving.register_keras_serializable("keras_textdet")
class TextModel(keras.Model):
    """A functional model from pixels to maps, which knows its loss and how it is decoded.

    It trains all the `heads` whose maps it has, and is decoded by the one that `contract` names.
    Set `balanced` to False before `fit` for the papers' plain losses; see `heads.loss`.
    """

    def __init__(
        self,
        pixels: KerasTensor,
        maps: dict[str, KerasTensor],
        contract: Contract,
        name: str | None = None,
    ) -> None:
        super().__init__(pixels, maps, name=name)
        self.contract, self.balanced = contract, True
        self.heads = heads_in(maps)
        for layer in named_layers(self).values():
            if isinstance(layer, layers.BatchNormalization):  # each must see the whole batch
                layer.synchronized = replicas.count(self) > 1

    def copy(self, precision: str = "float32") -> "TextModel":
        """A new, uncompiled model with these weights, that computes under a Keras dtype policy."""
        graph = keras.Model(self.input, self.output)
        clone = keras.models.clone_model(graph, recursive=True)
        clone.set_weights(graph.get_weights())
        copy = TextModel(clone.input, clone.output, self.contract, self.name)
        copy.dtype_policy, copy.trainable, copy.balanced = precision, True, self.balanced
        # On a CPU a depthwise convolution's gradients are slower in bfloat16.
        exact = ALWAYS_FLOAT32 + (() if replicas.accelerators() else (layers.DepthwiseConv2D,))
        for name, layer in named_layers(copy).items():
            is_exact = isinstance(layer, exact) or name in copy.output_names
            layer.dtype_policy = "float32" if is_exact else precision
        return copy

    def own_loss(self, x: Any, y: Any, y_pred: Any) -> Any:
        return detection_loss(self.heads, y, y_pred, self.balanced)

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
        # Every replica has the whole batch's loss, and their gradients are added up.
        return sum(self.losses, self.own_loss(x, y, y_pred)) / replicas.count(self)

    def compute_metrics(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Across workers, Keras averages each metric over a first axis, which a scalar lacks."""
        metrics = super().compute_metrics(*args, **kwargs)
        if replicas.spans_workers(self):
            return {name: ops.expand_dims(value, 0) for name, value in metrics.items()}
        return dict(metrics)

    def _maybe_symbolic_build(self, iterator: Any = None, data_batch: Any = None) -> None:
        """Keras would build on the mean of the replicas' batches, which fails across workers."""
        if iterator is not None and replicas.count(self) > 1:
            *_, batches = next(iter(iterator))
            iterator = None
            data_batch = self.distribute_strategy.experimental_local_results(next(batches))[0]
        super()._maybe_symbolic_build(iterator, data_batch)

    def get_config(self) -> dict[str, Any]:
        graph = keras.Model(self.input, self.output, name=self.name)
        contract = asdict(self.contract)
        return {"graph": graph.get_config(), "contract": contract, "balanced": self.balanced}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> "TextModel":
        contract = Contract.from_stored(config["contract"])
        graph = keras.Model.from_config(config["graph"], custom_objects)
        model = cls(graph.input, graph.output, contract, name=graph.name)
        model.balanced = config.get("balanced", True)
        return model

    def architecture(self) -> str:
        """All but the weights, as JSON, so that a file of weights outlives its zoo name's shape."""
        return json.dumps(keras.saving.serialize_keras_object(self)["config"])

    @staticmethod
    def from_architecture(text: str) -> "TextModel":
        stored = {"class_name": "TextModel", "config": json.loads(text)}
        model: TextModel = keras.saving.deserialize_keras_object(stored, {"TextModel": TextModel})
        return model
