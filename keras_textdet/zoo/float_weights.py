"""The shipped weights for Keras: one compact file, with the contract that they were tuned for."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from keras_textdet.contract import Contract
from keras_textdet.layers.nesting import named_weights

if TYPE_CHECKING:
    from keras_textdet.models import TextModel

MOST_HALF_PRECISION_WEIGHTS = 5e6


def save_float_weights(model: "TextModel", path: Path) -> None:
    """Kernels go in half precision, or for a large model as int8, with a `.scale` for each filter.

    Vectors stay as they are: some variances are too small for half precision.
    """
    tensors: dict[str, Any] = {}
    as_int8 = model.count_params() > MOST_HALF_PRECISION_WEIGHTS
    for name, weight in named_weights(model).items():
        values = weight.numpy()
        if values.ndim > 1 and as_int8:
            scale = abs(values).max(tuple(range(values.ndim - 1))).clip(1e-12) / 127
            tensors |= {name: np.rint(values / scale).astype(np.int8), f"{name}.scale": scale}
        else:
            tensors[name] = values.astype(np.float16 if values.ndim > 1 else np.float32)
    metadata = {"contract": model.contract.to_json(), "architecture": model.architecture()}
    path.write_bytes(save(tensors, metadata))


def load_float_weights(model: "TextModel", path: Path) -> None:
    with safe_open(path, "numpy") as file:
        model.contract = Contract.from_json(file.metadata()["contract"])
        for name, weight in named_weights(model).items():
            values = file.get_tensor(name)
            scale = file.get_tensor(f"{name}.scale") if values.dtype == np.int8 else 1
            weight.assign(values.astype(np.float32) * scale)
