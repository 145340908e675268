"""Our model in place of PP-OCR's detector."""

import numpy as np
import onnxruntime
import pytest
from exports import SIGN, exported
from pictures import written

from keras_textdet import Detector
from keras_textdet.errors import ExportError, ModelError
from keras_textdet.export import export_model


@pytest.fixture(scope="module")
def detector_file(tmp_path_factory):
    out = tmp_path_factory.mktemp("ppocr") / "det.onnx"
    return export_model(exported("edge", "onnx").path, out, to="ppocr").path


def test_rapidocr_reads_with_it(detector_file):
    rapidocr = pytest.importorskip("rapidocr")
    engine = rapidocr.RapidOCR(params={"Det.model_path": str(detector_file)})
    texts = engine(np.ascontiguousarray(SIGN[..., ::-1])).txts
    assert "".join(texts).replace(" ", "") == "FRESHBREADOpendailyBakery"


def test_small_print_is_sure_enough_for_their_post_processing(detector_file):
    rapidocr = pytest.importorskip("rapidocr")
    rows = [(f"Row {row} of the small print", 30, 20 + 30 * row, 10) for row in range(12)]
    engine = rapidocr.RapidOCR(params={"Det.model_path": str(detector_file)})
    page = np.asarray(written((736, 736), rows)[0])
    assert len(engine(page, use_cls=False, use_rec=False).boxes) == len(rows)


def test_both_ways_of_scaling_pixels_give_the_same_map(detector_file):
    session, bgr = onnxruntime.InferenceSession(detector_file), SIGN[None, ..., ::-1] / 255
    inputs = (bgr - 0.5) / 0.5, (bgr - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    rapid, paddle = (
        session.run(None, {"x": np.float32(x).transpose(0, 3, 1, 2)})[0] for x in inputs
    )
    assert (rapid.shape, rapid.max() > 0.9) == ((1, 1, 320, 480), True)
    np.testing.assert_allclose(rapid, paddle, atol=1e-4)


def test_it_has_no_fixed_size_and_is_no_model_for_detector(detector_file, tmp_path):
    with pytest.raises(ModelError, match="export --to onnx"):
        Detector(detector_file)
    with pytest.raises(ExportError, match="cannot have one"):
        export_model(exported("edge", "onnx").path, tmp_path / "a.onnx", to="ppocr", size=(64, 64))
