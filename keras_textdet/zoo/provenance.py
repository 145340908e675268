"""Where weights came from. `NAME@ID` names one version of a zoo model's weights for good.

The id starts the hash that git gives the file, so a clone can fetch every version that shipped.
"""

import hashlib
import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors import safe_open

from keras_textdet.errors import ModelError
from keras_textdet.models import TextModel
from keras_textdet.zoo import CARDS, create_model, version_1
from keras_textdet.zoo.cards import WEIGHTS_FOLDER
from keras_textdet.zoo.float_weights import load_float_weights

ID_LENGTH = 12


def pinned(name: str) -> str:
    """`NAME@ID` for the weights that ship today."""
    content = CARDS[name].float_weights.read_bytes()
    digest = hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    return f"{name}@{digest[:ID_LENGTH]}"


def open_pinned(parent: str) -> TextModel:
    """The model that `NAME@ID` names, or that a bare name does today."""
    name, _, version = parent.partition("@")
    if not version or name not in CARDS or parent == pinned(name):
        return create_model(name)
    command = ["git", "cat-file", "blob", "--end-of-options", version]
    stored = subprocess.run(command, cwd=WEIGHTS_FOLDER, capture_output=True)
    if stored.returncode:
        raise ModelError(f"{parent}: not in this clone's history; today's is {pinned(name)}")
    with TemporaryDirectory() as folder:
        path = Path(folder, "weights.safetensors")
        path.write_bytes(stored.stdout)
        with safe_open(path, "numpy") as file:
            architecture = file.metadata().get("architecture")
        if architecture:
            model = TextModel.from_architecture(architecture)
        elif name in version_1.RESHAPED:
            model = version_1.RESHAPED[name]()
        else:
            model = create_model(name, None)
        load_float_weights(model, path)
    return model


def provenance(model_file: Path, name: str) -> dict[str, Any]:
    """The record for a recipe's `model.keras`. A parent that is a run's model gets its own."""
    settings = json.loads(model_file.with_name("run.json").read_bytes())["settings"]
    parent = origin(start, name) if (start := settings.pop("start", None)) else None
    arguments = {key: _portable(value) for key, value in settings.items() if value is not None}
    return {"recipe": CARDS[name].recipe, "arguments": arguments, "parent": parent}


def origin(start: str, name: str) -> str | dict[str, Any]:
    """What a recipe's `--start` means today, in a form that will always mean it."""
    if start == "text" or start in CARDS:
        return pinned(name if start == "text" else start)
    return provenance(Path(start), name) if start.lower().endswith(".keras") else start


def _portable(value: Any) -> Any:
    """A folder's last two names say which data it is; the rest is the trainer's own."""
    is_path = isinstance(value, str) and Path(value).is_absolute()
    return "/".join(Path(value).parts[-2:]) if is_path else value
