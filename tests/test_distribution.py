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
folder, devices, runs = sys.argv[1:]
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

def train(out, **budget):
    run = Run(out, [photos], validations=1, **budget)
    with distribution.scope():
        model = tiny_model(keras.optimizers.SGD(0.02, momentum=0.9))  # more magnifies rounding
    batches = training.dataset({Counted(photos): 1}, model, crop_size=128, batch_size=8)
    model.fit(batches, **run.fit_options())
    return {
        "replicas": replicas.count(model),
        "crops_of_last_step": Counted.steps.count(run.schedule.step),
        "steps": run.schedule.step,
        "weights": flat_weights(model).tolist(),
    }

photos = read_dataset(folder)
print(json.dumps([train(**each) for each in json.loads(runs)]))
"""


def start(folder, runs, devices=1, **environment):
    """A process is slow to start, so each may make several runs."""
    command = [sys.executable, "-c", PROGRAM, folder, str(devices), json.dumps(runs, default=str)]
    return subprocess.Popen(
        command, cwd=Path(__file__).parent, env=os.environ | environment, stdout=subprocess.PIPE
    )


def finish(*processes):
    try:
        return [json.loads(process.communicate(timeout=300)[0]) for process in processes]
    finally:
        for process in processes:
            process.kill()


def in_one_process(folder, out, devices):
    return finish(start(folder, [{"out": out, "steps": 8}], devices))[0][0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_labelled(tmp_path_factory.mktemp("signs"), *written((480, 320), SIGN_WORDS))


@pytest.fixture(scope="module")
def alone(folder, tmp_path_factory):
    result = in_one_process(folder, tmp_path_factory.mktemp("alone"), 1)
    assert result["replicas"] == 1
    assert abs(result["weights"] - flat_weights(tiny_model())).max() > 0.1
    return result


def test_two_devices_train_as_one_does(folder, alone, tmp_path):
    result = in_one_process(folder, tmp_path, 2)
    assert result["replicas"] == 2
    np.testing.assert_allclose(result["weights"], alone["weights"], atol=2e-3, rtol=2e-3)
    np.testing.assert_allclose(
        flat_weights(load_model(tmp_path / "model.keras")), result["weights"]
    )


@pytest.fixture(scope="module")
def workers(folder):
    """Each one's run of eight steps, into a folder of its own, and then its timed run."""
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (a, b)]}
    processes, timed = [], {"out": folder.parent / "timed", "minutes": 0.05}
    for index, name in enumerate(["chief", "other"]):
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        runs = [{"out": folder.parent / name, "steps": 8}, timed]
        processes.append(start(folder, runs, TF_CONFIG=config))
    return finish(*processes)


def test_two_workers_train_as_one_does_and_only_the_chief_writes(folder, alone, workers):
    for result, _ in workers:
        assert result["replicas"] == 2
        assert result["crops_of_last_step"] == alone["crops_of_last_step"] / 2 == 4
        np.testing.assert_allclose(result["weights"], alone["weights"], atol=2e-3, rtol=2e-3)
    assert (folder.parent / "chief/model.keras").exists()
    assert not (folder.parent / "other").exists()


def test_workers_agree_on_when_their_minutes_are_up(workers):
    (_, first), (_, second) = workers
    assert (first["steps"], first["weights"]) == (second["steps"], second["weights"])
