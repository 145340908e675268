import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pictures import SIGN_WORDS, write_labelled, written
from tiny import flat_weights, tiny_model

from keras_textdet import load_model

PROGRAM = """
import json, sys
import keras, tensorflow as tf
folder, out, devices, budget = sys.argv[1:]
cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_visible_devices([], "GPU")
logical = [tf.config.LogicalDeviceConfiguration()] * int(devices)
tf.config.set_logical_device_configuration(cpu, logical)

from keras_textdet import replicas, training
from keras_textdet.datasets import read_dataset
from keras_textdet.training import distribution
from keras_textdet.training.run import Run
from tiny import flat_weights, tiny_model

class Counted(training.Photos):
    steps = []
    def crop(self, draw):
        self.steps.append(draw.serial // 8)
        return super().crop(draw)

photos = read_dataset(folder)
run = Run(out, [photos], validations=1, **json.loads(budget))
with distribution.scope():
    model = tiny_model(keras.optimizers.SGD(0.02, momentum=0.9))  # a higher rate magnifies rounding
batches = training.dataset({Counted(photos): 1}, model, crop_size=128, batch_size=8)
model.fit(batches, **run.fit_options())
print(json.dumps({
    "replicas": replicas.count(model),
    "crops_of_last_step": Counted.steps.count(run.schedule.step),
    "steps": run.schedule.step,
    "weights": flat_weights(model).tolist(),
}))
"""


def start(folder, out, devices=1, budget='{"steps": 8}', **environment):
    command = [sys.executable, "-c", PROGRAM, folder, out, str(devices), budget]
    return subprocess.Popen(
        command, cwd=Path(__file__).parent, env=os.environ | environment, stdout=subprocess.PIPE
    )


def finish(*processes):
    try:
        return [json.loads(process.communicate(timeout=300)[0]) for process in processes]
    finally:
        for process in processes:
            process.kill()


def two_workers(folder, outs, **options):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in (0, 1)]
    pairs = zip(outs, configs, strict=True)
    return finish(*[start(folder, out, TF_CONFIG=json.dumps(c), **options) for out, c in pairs])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_labelled(tmp_path_factory.mktemp("signs"), *written((480, 320), SIGN_WORDS))


@pytest.fixture(scope="module")
def alone(folder, tmp_path_factory):
    (result,) = finish(start(folder, tmp_path_factory.mktemp("alone")))
    assert result["replicas"] == 1
    assert abs(result["weights"] - flat_weights(tiny_model())).max() > 0.1
    return result


def test_two_devices_train_as_one_does(folder, alone, tmp_path):
    (result,) = finish(start(folder, tmp_path, devices=2))
    assert result["replicas"] == 2
    np.testing.assert_allclose(result["weights"], alone["weights"], atol=2e-3, rtol=2e-3)
    np.testing.assert_allclose(
        flat_weights(load_model(tmp_path / "model.keras")), result["weights"]
    )


def test_two_workers_train_as_one_does_and_only_the_chief_writes(folder, alone, tmp_path):
    for result in two_workers(folder, [tmp_path / "chief", tmp_path / "other"]):
        assert result["replicas"] == 2
        assert result["crops_of_last_step"] == alone["crops_of_last_step"] / 2 == 4
        np.testing.assert_allclose(result["weights"], alone["weights"], atol=2e-3, rtol=2e-3)
    assert (tmp_path / "chief/model.keras").exists()
    assert not (tmp_path / "other").exists()


def test_workers_agree_on_when_their_minutes_are_up(folder, tmp_path):
    first, second = two_workers(folder, [tmp_path, tmp_path], budget='{"minutes": 0.05}')
    assert (first["steps"], first["weights"]) == (second["steps"], second["weights"])
