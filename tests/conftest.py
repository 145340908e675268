import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings
from pictures import SIGN_WORDS, write_labelled, written

from keras_textdet import Detector

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # tracing makes so many objects that collecting them slows it

SLOWEST = "test_distribution", "test_run", "test_training"


def pytest_collection_modifyitems(items):
    """A slow file that came last would leave the other cores idle."""
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("TEXTDET_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set TEXTDET_DATA to the folder of real data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def detector():
    return Detector()


@pytest.fixture
def eagerly():
    """For a step or two of a large model, tracing would cost more than running."""
    import tensorflow as tf

    tf.config.run_functions_eagerly(True)
    yield
    tf.config.run_functions_eagerly(False)


@pytest.fixture
def unvalidated(monkeypatch):
    """Validation has its own tests, and on a large model it would take most of another."""
    module = "keras_textdet.training.callbacks.validation"
    monkeypatch.setattr(f"{module}.best_threshold", lambda _, sets: (0.8, [0] * len(sets)))
    monkeypatch.setattr(f"{module}.EXAMPLES", 0)


@pytest.fixture
def sign():
    """A picture of five words, and their boxes in reading order."""
    return written((480, 320), SIGN_WORDS)


@pytest.fixture
def labelled_folder(tmp_path, sign):
    return write_labelled(tmp_path / "signs", *sign)
