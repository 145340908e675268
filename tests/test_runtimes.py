import contextlib
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from exports import SIGN, exported, random_pixels, saved_model_detector

from keras_textdet import Detector, TextDetError
from keras_textdet.contract import CONTRACT_FILE, Contract
from keras_textdet.errors import MissingExtraError, ModelError
from keras_textdet.runtimes import open_runtime
from keras_textdet.runtimes.saved_model import CONTRACT_PATH
from keras_textdet.runtimes.signed_input import with_signed_input
from keras_textdet.runtimes.strips import in_strips
from keras_textdet.runtimes.tflite import Interpreter, TFLiteRuntime
from keras_textdet.runtimes.tiling import FixedSize
from keras_textdet.zoo import CARDS

STORED = Path(__file__).parent / "stored/1"


def refusal(path):
    with pytest.raises(TextDetError) as fault:
        Detector(path)(SIGN)
    assert str(fault.value).startswith(str(path))
    assert "\n" not in str(fault.value)
    return str(fault.value)


@pytest.mark.parametrize("size", [(32, 32), (96, 64), (416, 256), (1280, 736)])
@pytest.mark.parametrize("shape", [(32, 32), (256, 416), (288, 1536), (992, 448)])
@pytest.mark.parametrize("stride", [2, 16])
def test_windows_join_into_the_maps_of_one_pass(size, shape, stride):
    def sampled(pixels):
        assert pixels.shape == (size[1], size[0], 3)
        return {"score": pixels[::stride, ::stride].astype(np.float32)}

    sampled.contract, pixels = Contract("rbox", stride), random_pixels(*shape)
    maps = FixedSize(sampled, size)(pixels)
    np.testing.assert_array_equal(maps["score"], pixels[::stride, ::stride])


@pytest.mark.parametrize("name", ["edge", "afctpn_mobilenetv4", "frb_resnet18"])
def test_the_short_cut_into_int8_gives_the_files_own_maps(name):
    path = CARDS[name].tflite
    content, strips = in_strips(with_signed_input(path.read_bytes()))
    assert strips
    assert Interpreter(model_content=content).get_input_details()[0]["dtype"] == np.int8
    stock, runtime = Interpreter(str(path)).get_signature_runner(), TFLiteRuntime(path, 2)
    for shape in (96, 160), (32, 32), (160, 64), (32, 192), (96, 160):  # some reuse an interpreter
        pixels = random_pixels(*shape)
        expected, maps = stock(pixels=pixels[None]), runtime(pixels)
        for map_name, details in stock.get_output_details().items():
            scale, zero_point = details["quantization"]
            levels = np.rint(maps[map_name] / scale + zero_point)
            np.testing.assert_array_equal(levels, expected[map_name][0])


@pytest.mark.parametrize("to", ["tflite", "onnx", "tensorrt"])
@pytest.mark.parametrize("kept", [0, 100, 0.5, 0.999])
def test_a_truncated_file(to, kept, tmp_path):
    whole = exported("edge", to).path
    content = whole.read_bytes()
    (tmp_path / whole.name).write_bytes(content[: int(kept if kept > 1 else kept * len(content))])
    message = refusal(tmp_path / whole.name)
    assert "cut short" in message or (to == "tensorrt" and "no NVIDIA GPU" in message)


def test_a_tflite_with_one_wrong_weight(tmp_path):
    content = bytearray(exported("edge", "tflite", "int8").path.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "a.tflite").write_bytes(content)
    assert "damaged" in refusal(tmp_path / "a.tflite")


def test_a_damaged_tflite_without_a_checksum_runs_or_is_refused(tmp_path):
    whole, refused = (STORED / "int8.tflite").read_bytes(), 0
    for start in range(0, len(whole), len(whole) // 30):
        (tmp_path / "a.tflite").write_bytes(whole[:start] + bytes(256) + whole[start + 256 :])
        with contextlib.suppress(ModelError):
            open_runtime(tmp_path / "a.tflite", 1)(random_pixels(64, 64))
            continue
        refused += 1
    assert refused > 5


@pytest.mark.parametrize("fault", ["name", "stride", "operator"])
def test_a_file_that_opens_but_does_not_give_its_maps(fault, tmp_path):
    graph = onnx.load(STORED / "fp16.onnx")
    if fault == "name":
        graph.graph.output.pop()
    elif fault == "stride":
        onnx.helper.set_model_props(graph, {CONTRACT_FILE: Contract("rbox", 8).to_json()})
    else:
        graph.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 2
    onnx.save(graph, tmp_path / "a.onnx")
    assert "damaged" in refusal(tmp_path / "a.onnx")


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (None, "not exported by keras-textdet"),
        ({"format_version": 99}, "upgrade keras-textdet"),
        ({"head": "db", "stride": 4, "frame": [9, 9], "format_version": 1}, "no head 'db'"),
    ],
)
def test_another_projects_model_or_a_newer_one(stored, cause, tmp_path):
    graph = onnx.load(exported("afctpn", "onnx").path)
    onnx.helper.set_model_props(graph, {CONTRACT_FILE: json.dumps(stored)} if stored else {})
    onnx.save(graph, tmp_path / "a.onnx")
    assert cause in refusal(tmp_path / "a.onnx")


def test_bad_saved_models(tmp_path):
    folder = shutil.copytree(exported("bars", "savedmodel").path, tmp_path / "models/1")
    assert f"name {folder}" in refusal(folder.parent)
    (folder / "saved_model.pb").write_bytes((folder / "saved_model.pb").read_bytes()[:5000])
    assert "cut short" in refusal(folder)
    (folder / CONTRACT_PATH).write_text('{"format_version": 99}')
    assert "upgrade" in refusal(folder)
    (folder / CONTRACT_PATH).unlink()
    assert "not exported by keras-textdet" in refusal(folder)
    with pytest.raises(ModelError, match="a SavedModel's folder"):
        Detector(folder / "variables")


@pytest.mark.parametrize(
    ("name", "to", "module", "extra"),
    [
        ("edge", "onnx", "onnxruntime", "onnx"),
        ("bars", "savedmodel", "tensorflow", "train"),
        ("edge", "tensorrt", "tensorrt_rtx", "tensorrt"),
    ],
)
def test_a_missing_extra_is_named(name, to, module, extra, monkeypatch):
    path = exported(name, to).path
    for missing in (module, "tensorrt"):
        monkeypatch.setitem(sys.modules, missing, None)
    with pytest.raises(MissingExtraError, match=f"'{extra}' extra"):
        Detector(path)


@pytest.mark.parametrize("to", ["onnx", "savedmodel"])
def test_threads_may_share_a_detector(to):
    detector = Detector(exported("edge", to).path) if to == "onnx" else saved_model_detector("edge")
    pictures = [SIGN[:, : 300 + 40 * step] for step in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detector, pictures)) == [detector(picture) for picture in pictures]


def test_passes_of_two_sizes_in_turn_each_keep_their_shape(monkeypatch):
    runtime, reshapes = TFLiteRuntime(CARDS["edge"].tflite, 1), []
    resize = Interpreter.resize_tensor_input
    monkeypatch.setattr(
        Interpreter, "resize_tensor_input", lambda *args: reshapes.append(args[2]) or resize(*args)
    )
    maps = [runtime(random_pixels(side, 64))["score"] for side in (64, 96, 64, 96, 128, 96, 64)]
    assert [2 * strips for strips, *_ in reshapes] == [64, 96, 128, 64]
    np.testing.assert_array_equal(maps[0], maps[-1])
