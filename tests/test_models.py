import keras
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter
from pictures import assert_same_boxes, quads_of, records, textdet

from keras_textdet import Detector, create_model, load_model, models
from keras_textdet.errors import ModelError
from keras_textdet.export.rewrites import for_inference
from keras_textdet.zoo import CARDS

# timm's own features for `waves()`: at each stride, the mean size and the last cell's first four.
TIMM_FEATURES = [
    (1.6841, [0.0, 0.0, 0.0, 4.0227]),
    (2.3929, [13.0161, 5.5672, 1.1963, 0.0]),
    (11.7918, [-5.4486, -0.5797, -28.4305, 29.8487]),
    (12.6542, [1.9776, -12.4213, 17.3428, -15.6392]),
]


@pytest.fixture(scope="module")
def model():
    return create_model("edge")


def waves():
    return (
        (127.5 + 127.5 * np.sin(0.37 * np.arange(64 * 96 * 3)))
        .astype(np.uint8)
        .reshape(1, 64, 96, 3)
    )


def test_the_backbone_matches_the_original():
    pyramid = models.mobilenetv4("imagenet")(waves())[1:]
    for features, (size, corner) in zip(pyramid, TIMM_FEATURES, strict=True):
        assert np.abs(features).mean() == pytest.approx(size, abs=1e-3)
        np.testing.assert_allclose(features[0, -1, -1, :4], corner, atol=1e-3)


def test_the_float_weights_and_the_int8_file_are_one_model(model, detector, sign):
    assert model.contract == detector.contract
    assert_same_boxes(Detector(model)(sign[0]).quads, detector(sign[0]).quads, 0.88)


def test_a_saved_model_opens_whole(model, tmp_path, sign):
    model.save(tmp_path / "model.keras")
    loaded = load_model(tmp_path / "model.keras")
    assert loaded.contract == model.contract
    assert Detector(loaded)(sign[0]) == Detector(model)(sign[0])
    sign[0].save(tmp_path / "sign.png")
    result = textdet("detect", "sign.png", "--model", "model.keras", cwd=tmp_path)
    assert_same_boxes(quads_of(records(result)[0]), sign[1])


def test_other_keras_files_are_refused(tmp_path):
    keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]).save(tmp_path / "other.keras")
    (tmp_path / "short.keras").write_bytes((tmp_path / "other.keras").read_bytes()[:500])
    for name, cause in (("other", "not one made by"), ("short", "cut short"), ("no", "no such")):
        with pytest.raises(ModelError, match=cause):
            load_model(tmp_path / f"{name}.keras")


def test_unknown_names_are_refused():
    with pytest.raises(ModelError, match="the zoo has edge"):
        create_model("east")
    with pytest.raises(ModelError, match="received 'coco'"):
        create_model("edge", weights="coco")


def test_rewriting_for_export_keeps_the_maps(model, sign):
    pixels = np.asarray(sign[0], np.float32)[None]
    before, after = model(pixels), for_inference(model)(pixels)
    for name in before:  # the top and left edges are padded with a slightly different grey
        np.testing.assert_allclose(after[name][0, 40:, 40:], before[name][0, 40:, 40:], atol=0.02)


def test_the_shipped_file_is_small_all_integer_and_of_free_size():
    interpreter = Interpreter(str(CARDS["edge"].tflite))
    (pixels,) = interpreter.get_input_details()
    assert CARDS["edge"].tflite.stat().st_size <= 3e6
    assert (pixels["dtype"], pixels["quantization"]) == (np.uint8, (1, 0))
    assert pixels["shape_signature"].tolist() == [1, -1, -1, 3]
    assert all(np.issubdtype(t["dtype"], np.integer) for t in interpreter.get_tensor_details())
