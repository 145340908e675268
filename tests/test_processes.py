"""A detector in other processes: through pickle, `multiprocessing` and Dask."""

import copy
import json
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pictures import contents, run_batch
from tiny import tiny_model

from keras_textdet import Detector, zoo
from keras_textdet.errors import ModelError


def test_each_kind_of_model_gives_the_same_boxes_in_a_new_process(sign, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(zoo.trained_file("edge"), "mine.tflite")
    detectors = [Detector(model, max_side=240) for model in ("edge", "mine.tflite", tiny_model())]
    detectors[-1].threshold = 0.001  # so that an untrained model gives boxes
    monkeypatch.chdir(tmp_path.parent)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        for detector in detectors:
            found = pool.apply_async(detector, [sign[0]]).get(200)
            assert len(found)
            assert found == detector(sign[0])


def test_a_process_opens_a_detectors_model_once(detector):
    first, second = (pickle.loads(pickle.dumps(detector)) for _ in range(2))
    assert first._runtime is second._runtime
    assert copy.copy(detector)._runtime is detector._runtime


def test_a_missing_model_is_a_fault_of_the_call_and_not_of_unpickling(sign, tmp_path):
    path = Path(shutil.copy(zoo.trained_file("edge"), tmp_path))
    pickled = pickle.dumps(Detector(path))
    path.unlink()
    detector = pickle.loads(pickled)
    with pytest.raises(ModelError, match="no such file"):
        detector(sign[0])


def test_the_dask_program_does_what_is_left(detector, sign, tmp_path):
    pytest.importorskip("distributed")
    folder, out = tmp_path / "archive", tmp_path / "out"
    (folder / "more").mkdir(parents=True)
    sign[0].save(folder / "done.png")
    sign[0].save(folder / "new.png")
    sign[0].save(folder / "more/scan.pdf", save_all=True, append_images=[sign[0]])
    (folder / "broken.jpg").write_text("not a picture")
    out.mkdir()
    (out / "done.png.jsonl").write_text("earlier")

    program = Path(__file__).parents[1] / "deploy/archive/archive.py"
    command = [sys.executable, program, folder, out, "--workers", "2"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout) == (1, "2 done, 1 failed\n"), result.stderr
    assert "broken.jpg: not a picture" in result.stderr
    saved = contents(out)
    assert saved.pop("done.png.jsonl") == b"earlier"
    assert list(saved) == ["more/scan.pdf.jsonl", "new.png.jsonl"]
    expected, _ = run_batch(detector, folder / "more/scan.pdf", folder / "new.png")
    assert list(map(json.loads, b"".join(saved.values()).splitlines())) == expected
