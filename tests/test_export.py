import shutil
import sys
import zipfile

import keras
import numpy as np
import onnx
import onnxruntime
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from exports import CALIBRATION, SIGN, exported, model_named, random_pixels, tiny_backbone
from keras import layers
from pictures import assert_same_boxes, textdet
from PIL import Image

from keras_textdet import Detector, TextDetError, load_model, models
from keras_textdet.contract import Contract
from keras_textdet.errors import ExportError, MissingExtraError, OutputError
from keras_textdet.export import export_model, exporter
from keras_textdet.export.calibration import MOST_PICTURES, calibration_pictures
from keras_textdet.export.check import check_maps
from keras_textdet.export.ranges import usual_ranges
from keras_textdet.export.rewrites import for_inference
from keras_textdet.export.upsampling import shapeless_upsampling
from keras_textdet.runtimes import open_runtime
from keras_textdet.runtimes.signed_input import with_signed_input

OPS = schema.BuiltinOperator


def outputs_by_op(path):
    model, outputs = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0), {}
    for op in model.subgraphs[0].operators:
        code = model.operatorCodes[op.opcodeIndex].builtinCode
        outputs.setdefault(code, []).append(op.outputs[0])
    return outputs


@pytest.fixture(scope="module")
def expected():
    return Detector(model_named("edge"))(SIGN)


@pytest.mark.parametrize("to", ["tflite", "onnx"])
@pytest.mark.parametrize(("precision", "iou"), [("fp32", 0.999), ("fp16", 0.98), ("int8", 0.85)])
def test_an_export_finds_what_its_model_does(to, precision, iou, expected):
    report = exported("edge", to, precision)
    detector = Detector(report.path)
    assert detector.contract == model_named("edge").contract
    assert_same_boxes(detector(SIGN).quads, expected.quads, iou)
    assert len({each.size for each in report.agreements}) == 2
    assert all(each.same >= 15 for each in report.agreements)
    most = {"fp32": 5.5, "fp16": 3, "int8": 2}[precision]
    assert most / 2 < report.megabytes < most
    if to == "onnx":
        onnx.checker.check_model(report.path, full_check=True)


@pytest.mark.parametrize("name", ["afctpn", "frb", "ribbon"])
@pytest.mark.parametrize(("to", "precision"), [("onnx", "fp32"), ("tflite", "int8")])
def test_every_architecture_exports_with_free_sides(name, to, precision):
    pixels = random_pixels(96, 160)
    maps = open_runtime(exported(name, to, precision).path, 1)(pixels)
    for key, values in model_named(name)(pixels[None]).items():
        np.testing.assert_allclose(maps[key], values[0], atol=1e-4 if to == "onnx" else 0.05)


@pytest.mark.parametrize("name", ["edge", "afctpn", "frb", "ribbon"])
def test_int8_tflite_has_only_integers_and_built_in_ops(name):
    path = exported(name, "tflite", "int8").path
    interpreter = Interpreter(str(path))
    (pixels,) = interpreter.get_input_details()
    assert (pixels["dtype"], pixels["quantization"]) == (np.uint8, (1, 0))
    assert all(np.issubdtype(t["dtype"], np.integer) for t in interpreter.get_tensor_details())
    assert not outputs_by_op(path).keys() & {OPS.CUSTOM, OPS.SHAPE, OPS.TRANSPOSE_CONV}
    assert with_signed_input(path.read_bytes()) != path.read_bytes()


@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_tflite_tensors_have_their_maps_names(precision):
    interpreter = Interpreter(str(exported("edge", "tflite", precision).path))
    named = interpreter.get_signature_runner().get_output_details()
    assert [each["name"] for each in interpreter.get_input_details()] == ["pixels"]
    outputs = {each["name"]: each["index"] for each in interpreter.get_output_details()}
    assert outputs == {name: each["index"] for name, each in named.items()}
    assert outputs.keys() == model_named("edge").output.keys()


@pytest.mark.parametrize(
    ("name", "precision"), [("edge", "fp16"), ("edge", "int8"), ("afctpn", "fp32"), ("frb", "fp32")]
)
def test_onnx_takes_a_batch(name, precision):
    path, batch = exported(name, "onnx", precision).path, random_pixels(3, 64, 96)
    session = onnxruntime.InferenceSession(path)
    assert session.get_inputs()[0].shape == ["batch", "height", "width", 3]
    last = open_runtime(path, 1)(batch[2])
    for output, maps in zip(
        session.get_outputs(), session.run(None, {"pixels": batch}), strict=True
    ):
        assert output.shape == ["batch", "rows", "columns", maps.shape[3]]
        np.testing.assert_allclose(maps[2], last[output.name], atol=0.01)


@pytest.mark.parametrize(
    ("name", "precision"), [("edge", "fp32"), ("edge", "fp16"), ("edge", "int8"), ("frb", "int8")]
)
def test_xnnpack_keeps_the_convolutions_at_a_new_size(name, precision):
    """LiteRT resizes only the tensors that it runs itself, or that leave the delegate."""
    path = exported(name, "tflite", precision).path
    interpreter = Interpreter(str(path))
    for shape in ((1, 64, 96, 3), (1, 256, 128, 3)):
        interpreter.resize_tensor_input(interpreter.get_input_details()[0]["index"], shape)
        interpreter.allocate_tensors()
        interpreter.invoke()
    tensors = {tensor["index"]: tensor for tensor in interpreter.get_tensor_details()}
    convolutions = [tensors[index] for index in outputs_by_op(path)[OPS.CONV_2D]]
    # The CRF's messages leave it for their PReLU, which XNNPACK lacks in int8.
    convolutions = [each for each in convolutions if "crf/message" not in each["name"]]
    resized = [each for each in convolutions if each["shape"][1] > 4]
    assert len(resized) < len(convolutions) / 4


def test_onnx_int8_has_seven_bits_in_its_first_kernel_alone():
    graph = onnx.load(exported("edge", "onnx", "int8").path).graph
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    source = {node.output[0]: node.input[0] for node in graph.node if node.input}
    kernels = [stored[source[node.input[1]]] for node in graph.node if node.op_type == "Conv"]
    first, *others = (abs(kernel.astype(int)).max() for kernel in kernels)
    assert (first, set(others)) == (64, {127})


def test_ranges_hold_every_picture_but_not_its_outliers():
    calm, lively = (np.random.default_rng(0).uniform(0, most, (1, 90, 90, 32)) for most in (1, 3))
    calm[0, 0, 0, :8] = 50
    ranges = usual_ranges([("a", calm), ("a", lively), ("map", calm[..., :4])], -1)
    assert ranges["map"][1] == 50
    np.testing.assert_allclose(ranges["a"], [0, 3], atol=0.01)


def test_a_fixed_size_still_takes_any_picture(sign):
    report = exported("edge", "onnx", size=(400, 250))
    assert report.size == open_runtime(report.path, 1).size == (416, 256)
    for zoom in (0.5, 2):
        picture = sign[0].resize((round(480 * zoom), round(320 * zoom)))
        assert_same_boxes(Detector(report.path)(picture).quads, sign[1] * zoom)


def test_tflite_of_a_fixed_size():
    path = exported("afctpn", "tflite", "int8", (320, 256)).path
    (pixels,) = Interpreter(str(path)).get_input_details()
    assert pixels["shape_signature"].tolist() == [1, 256, 320, 3]
    assert open_runtime(path, 1)(random_pixels(64, 640))["score"].shape == (32, 320, 1)


@pytest.mark.parametrize("policy", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_exports_as_float32(policy, tmp_path):
    plain, pixels = model_named("afctpn"), random_pixels(64, 96)
    keras.config.set_dtype_policy(policy)
    try:
        mixed = models.afctpn(tiny_backbone(), 2, widths=(4, 4, 4, 4), upright=True)
        mixed.set_weights(plain.get_weights())
        mixed.save(tmp_path / "mixed.keras")
        export_model(tmp_path / "mixed.keras", tmp_path / "mixed.tflite", to="tflite")
        for_inference(mixed)  # it must leave the model as it was
    finally:
        keras.config.set_dtype_policy("float32")
    assert mixed.get_layer("level_0_conv").dtype_policy.name == policy
    maps = open_runtime(tmp_path / "mixed.tflite", 1)(pixels)
    for name, values in plain(pixels[None]).items():
        np.testing.assert_allclose(maps[name], values[0], atol=1e-5)


def test_gabor_layers_are_folded_at_any_depth_and_only_in_the_export(monkeypatch):
    model, pixels = model_named("frb"), random_pixels(1, 64, 64)
    rewritten, expected = for_inference(model), model(pixels)
    gabor = model.get_layer("frb").convs[0]
    monkeypatch.setattr(type(gabor), "modulated_kernel", None)
    for name, values in rewritten(pixels).items():
        np.testing.assert_allclose(values, expected[name], atol=1e-5)
    with pytest.raises(TypeError, match="not callable"):
        gabor(np.zeros((1, 8, 8, gabor.kernel.shape[2])))


@pytest.mark.parametrize(
    ("kernel", "stride", "padding"),
    [(2, 2, "valid"), (1, 2, "same"), (3, 1, "same"), (4, 3, "same")]
    + [(kernel, 2, "same") for kernel in (2, 3, 4, 5)],
)
def test_a_transposed_convolution_is_rewritten_exactly(kernel, stride, padding):
    x = np.random.default_rng(0).normal(size=(1, 5, 7, 3)).astype(np.float32)
    layer = layers.Conv2DTranspose(
        2, kernel, stride, padding, activation="tanh", bias_initializer="random_normal"
    )
    expected, rewritten = layer(x), shapeless_upsampling(layer)
    assert rewritten is not layer
    np.testing.assert_allclose(rewritten(x), expected, atol=1e-5)


@pytest.mark.parametrize(
    "damage",
    [
        lambda maps: maps | {"score": maps["score"] * 0.8},
        lambda maps: maps | {"distances": maps["distances"][..., [1, 0, 3, 2]]},
        lambda maps: maps | {"angle": maps["angle"] * np.nan},
        lambda maps: {name: values[1:] for name, values in maps.items()},
    ],
    ids=["less text", "wrong boxes", "NaN", "wrong shape"],
)
def test_the_check_notices(damage):
    source = open_runtime(exported("edge", "onnx").path, 1)

    def damaged(pixels):
        return damage(source(pixels))

    damaged.contract = source.contract
    with pytest.raises(ExportError, match="export"):
        check_maps(source, damaged, "int8")


def test_a_bad_export_leaves_no_file_and_spares_the_older_one(tmp_path):
    source, blank = exported("edge", "onnx").path, np.full((64, 64, 3), 120, np.uint8)
    (tmp_path / "old.onnx").write_text("older")
    for name in ("old.onnx", "new.onnx"):
        with pytest.raises(ExportError, match=r"boxes agree.*calibrate on pictures like"):
            export_model(source, tmp_path / name, to="onnx", precision="int8", calibrate=blank)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.onnx": "older"}


def test_a_converters_fault_is_one_line(tmp_path, monkeypatch):
    def fail(model, path, *_):
        path.write_text("half")
        raise RuntimeError("in user code:\n  error: 'tf.Foo' is not an op\n" + "trace\n" * 99)

    monkeypatch.setattr(exporter, "export_tflite", fail)
    with pytest.raises(ExportError, match=r"^[^\n]*'tf.Foo' is not an op$"):
        export_model(model_named("bars"), tmp_path / "a.tflite", to="tflite")
    assert not list(tmp_path.iterdir())


def test_only_a_saved_model_is_replaced_by_one(tmp_path, monkeypatch):
    older = exported("bars", "savedmodel").path
    out = shutil.copytree(older, tmp_path / "1")
    (out / "saved_model.pb").write_text("older")
    monkeypatch.setattr(exporter, "_write", lambda _, path, *__: shutil.copytree(older, path))
    monkeypatch.setattr(exporter, "check_served", lambda *_: [])
    export_model(model_named("bars"), out, to="savedmodel")
    assert (out / "saved_model.pb").read_bytes() == (older / "saved_model.pb").read_bytes()
    assert list(tmp_path.iterdir()) == [out]
    for folder in (tmp_path, out):
        (out / "notes.txt").write_text("mine")
        with pytest.raises(OutputError, match="would be lost"):
            export_model(model_named("bars"), folder, to="savedmodel")


@pytest.mark.parametrize(
    ("model", "out", "settings", "cause"),
    [
        ("edge", "a.onnx", {"to": "coreml"}, "received 'coreml'"),
        ("edge", "a.onnx", {"precision": "int4"}, "received 'int4'"),
        ("edge", "a.onnx", {"precision": "int8"}, "needs --calibrate"),
        ("edge", "a.onnx", {"calibrate": SIGN}, "add --precision int8"),
        ("edge", "a.onnx", {"size": (0, 64)}, r"received \(0, 64\)"),
        ("edge", "a.tflite", {}, r"ends in \.onnx"),
        ("edge", "a", {"to": "savedmodel", "precision": "fp16"}, "is fp32"),
        ("egde", "a.onnx", {}, "give a zoo name"),
        ("edge.onnx", "a.tflite", {"to": "tflite"}, "give a zoo name"),
        ("edge.onnx", "edge.onnx", {}, "the model itself"),
        ("edge.onnx", "folder.onnx", {}, "is a folder"),
        ("edge.onnx", "a.onnx", {"precision": "int8", "calibrate": "folder.onnx"}, "no pictures"),
        ("edge.onnx", "a.onnx", {"precision": "int8", "calibrate": "nowhere"}, "No such file"),
        ("int8.onnx", "a.onnx", {}, "already int8"),
        (object(), "a.onnx", {}, "one of our models"),
    ],
)
def test_a_bad_request_says_what_to_do(model, out, settings, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(exported("edge", "onnx").path, "edge.onnx")
    shutil.copy(exported("edge", "onnx", "int8").path, "int8.onnx")
    (tmp_path / "folder.onnx").mkdir()
    with pytest.raises(TextDetError, match=cause):
        export_model(model, out, **{"to": "onnx"} | settings)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_learned_irnn_is_refused_by_name(tmp_path):
    with pytest.raises(ExportError, match=r"irnn loops.*savedmodel"):
        export_model(models.frb(1, irnn="learned"), tmp_path / "a.tflite", to="tflite")


@pytest.mark.parametrize(
    ("to", "out", "module", "extra"),
    [
        ("tflite", "a.tflite", "tensorflow", "train"),
        ("onnx", "a.onnx", "tf2onnx", "onnx"),
        ("tensorrt", "a.engine", "tensorrt_rtx", "tensorrt"),
    ],
)
def test_a_missing_extra_is_named(to, out, module, extra, tmp_path, monkeypatch):
    for name in (module, "tensorrt"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(MissingExtraError, match=f"'{extra}' extra"):
        export_model("edge", tmp_path / out, to=to)


def test_calibration_takes_an_even_sample_at_the_scale_of_detection(tmp_path):
    contract = Contract("rbox", 4)
    for level in range(100):
        Image.new("L", (8, 8), level).save(tmp_path / f"{level}.png")
    (tmp_path / "gt_1.txt").write_text("not a picture")
    levels = [pixels[0, 0, 0] for pixels in calibration_pictures(tmp_path, contract)]
    assert (len(set(levels)), levels[0], levels[-1]) == (MOST_PICTURES, 0, 99)
    mixed = [Image.new("RGB", (2560, 1440)), np.stack([SIGN, SIGN]), CALIBRATION[1].read_bytes()]
    shapes = [pixels.shape for pixels in calibration_pictures(mixed, contract)]
    assert (shapes[:3], len(shapes)) == ([(720, 1280, 3), SIGN.shape, SIGN.shape], 4)


def test_a_keras_file_cannot_run_code(tmp_path):
    pixels = keras.Input((None, None, 3))
    score = layers.Lambda(lambda x: x[..., :1], output_shape=(None, None, 1))(pixels)
    contract = Contract("rbox", 1)
    models.TextModel(pixels, {"score": score}, contract).save(tmp_path / "code.keras")
    assert b"__lambda__" in zipfile.ZipFile(tmp_path / "code.keras").read("config.json")
    for opener in (
        load_model,
        Detector,
        lambda p: export_model(p, tmp_path / "a", to="savedmodel"),
    ):
        with pytest.raises(TextDetError, match="cannot be opened"):
            opener(tmp_path / "code.keras")


def test_the_command_exports_and_eval_opens_the_result(tmp_path, labelled_folder):
    arguments = "--to", "onnx", "--out", "new/a.onnx", "--precision", "int8", "--size", "480x320"
    source, globbed = exported("edge", "onnx").path, labelled_folder.glob("*.png")
    result = textdet("export", source, *arguments, "--calibrate", *globbed, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("new/a.onnx: int8, input 480x320")
    assert result.stdout.count("boxes agree") == 2
    assert "F 1.0" in textdet("eval", labelled_folder, "--model", tmp_path / "new/a.onnx").stdout
    refused = textdet("export", "edge", *arguments, cwd=tmp_path)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
