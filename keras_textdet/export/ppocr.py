"""An ONNX export in the form of PP-OCR's detector, for RapidOCR, PaddleOCR and their ports."""

from pathlib import Path
from string import Template

import cv2
import numpy as np
import onnx
import onnxruntime

from keras_textdet.arrays import Pixels
from keras_textdet.errors import ExportError
from keras_textdet.export.onnx_graph import contract_of, read_graph
from keras_textdet.inference.passes import text_scores
from keras_textdet.runtimes.onnx import PPOCR_MARK, OnnxRuntime

# RapidOCR scales pixels to within 1 of zero, and PaddleOCR by ImageNet's statistics, which reach
# past 2. A picture so flat that it could be either only has its contrast changed.
_INPUT = """
<ir_version: 8, opset_import: ["" : 17]>
input (float[batch, 3, height, width] x) => (uint8[batch, height, width, 3] pixels)
<
    float one = {1.01}, float half = {127.5}, float black = {0}, float white = {255},
    float[3, 1, 1] deviation = {58.395, 57.12, 57.375},
    float[3, 1, 1] mean = {123.675, 116.28, 103.53},
    float rounding = {0.5}, int64[3] rgb = {2, 1, 0}
>
{
    sizes = Abs(x)
    largest = ReduceMax<keepdims = 0>(sizes)
    is_imagenet = Greater(largest, one)
    scale = Where(is_imagenet, deviation, half)
    middle = Where(is_imagenet, mean, half)
    offset = Add(middle, rounding)
    scaled = Mul(x, scale)
    shifted = Add(scaled, offset)
    clipped = Clip(shifted, black, white)
    bgr = Cast<to = 2>(clipped)
    planes = Gather<axis = 1>(bgr, rgb)
    pixels = Transpose<perm = [0, 2, 3, 1]>(planes)
}
"""
# Their post-processing grows a core by about as much as ours was shrunk. It drops a box whose mean
# is low, as a thin core's is once enlarged, so the map is made steep at their threshold.
THEIR_THRESHOLD, STEEPNESS = 0.3, 8.0
_OFFSET = THEIR_THRESHOLD * (1 - STEEPNESS)
_OUTPUT = """
<ir_version: 8, opset_import: ["" : 17]>
output (float[batch, rows, columns, 1] words, float[batch, rows, columns, 1] lines)
    => (float[batch, 1, height, width] probability)
<float[4] zoom = {1, 1, $stride, $stride}>
{
    either = Max(words, lines)
    plane = Transpose<perm = [0, 3, 1, 2]>(either)
    enlarged = Resize<mode = "linear">(plane, "", zoom)
    probability = HardSigmoid<alpha = $steepness, beta = $offset>(enlarged)
}
"""


def rewrite_for_ppocr(path: Path, sample: Pixels) -> None:
    """Gives one of our ONNX files their input and output, and checks it on `sample`."""
    scores = text_scores(OnnxRuntime(path, 1)(sample))
    path.write_bytes(_wrapped(read_graph(path)).SerializeToString())
    session = onnxruntime.InferenceSession(path, None, ["CPUExecutionProvider"])
    planes = sample[None, ..., ::-1].transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
    probability = session.run(None, {"x": planes})[0][0, 0]
    expected = (STEEPNESS * cv2.resize(scores, sample.shape[1::-1]) + _OFFSET).clip(0, 1)
    if not abs(probability - expected).mean() < 0.01:
        raise ExportError("the export differs from its model, and was not kept")


def _wrapped(network: onnx.ModelProto) -> onnx.ModelProto:
    stride, maps = contract_of(network).stride, [output.name for output in network.graph.output]
    before = onnx.parser.parse_model(_INPUT)
    after = onnx.parser.parse_model(
        Template(_OUTPUT).substitute(stride=stride, steepness=STEEPNESS, offset=_OFFSET)
    )
    before.ir_version = after.ir_version = network.ir_version
    network = onnx.compose.add_prefix(network, "textdet/")
    joined = onnx.compose.merge_models(before, network, [("pixels", "textdet/pixels")])
    lines = "line_score" if "line_score" in maps else "score"
    links = [("textdet/score", "words"), (f"textdet/{lines}", "lines")]
    joined = onnx.compose.merge_models(joined, after, links)
    joined = onnx.utils.Extractor(joined).extract_model(["x"], ["probability"])
    onnx.helper.set_model_props(joined, {PPOCR_MARK: "1"})
    return joined
