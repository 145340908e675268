"""The shipped float weights: one compact file, with the contract that they were tuned for."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from keras_textdet.runtimes.contract import Contract

if TYPE_CHECKING:
    from keras_textdet.models import TextModel


def save_float_weights(model: "TextModel", path: Path) -> None:
    """Kernels go in half precision. Vectors do not: some variances are too small for it."""
    tensors = {
        name: weight.numpy().astype(np.float16 if weight.ndim > 1 else np.float32)
        for name, weight in _named_weights(model).items()
    }
    path.write_bytes(save(tensors, {"contract": json.dumps(asdict(model.contract))}))


def load_float_weights(model: "TextModel", path: Path) -> None:
    with safe_open(path, "numpy") as file:
        model.contract = Contract.from_stored(json.loads(file.metadata()["contract"]))
        for name, weight in _named_weights(model).items():
            weight.assign(file.get_tensor(name).astype(np.float32))


def _named_weights(model: "TextModel") -> dict[str, Any]:
    return {f"{layer.name}/{w.name}": w for layer in model.layers for w in layer.weights}
