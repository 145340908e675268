import base64
import json
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import cv2
import numpy as np
import pytest
from exports import SIGN, exported, saved_model_detector, serve
from pictures import assert_same_boxes, quads_of, records
from PIL import Image

from keras_textdet import Detector
from keras_textdet.inference.scales import search
from keras_textdet.media.pictures import open_picture

DEPLOY = Path(__file__).parents[1] / "deploy"


def run(program, *arguments):
    command = [sys.executable, DEPLOY / program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=200)


@pytest.fixture
def server_url():
    """A stand-in for TF Serving's REST interface, over a real export."""
    saved_model_detector("edge")  # made before any request can time out

    class Predict(BaseHTTPRequestHandler):
        def do_POST(self):
            instances = json.loads(self.rfile.read(int(self.headers["Content-Length"])))[
                "instances"
            ]
            images = [base64.b64decode(each["b64"]) for each in instances]
            answer = serve("edge", images)
            rows = [{k: v[i].tolist() for k, v in answer.items()} for i in range(len(images))]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"predictions": rows}).encode())

    with HTTPServer(("127.0.0.1", 0), Predict) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/models/textdet:predict"
        server.shutdown()


def test_the_serving_client(server_url, tmp_path, sign):
    paths = tmp_path / "sign.jpg", tmp_path / "top.png"
    sign[0].save(paths[0])
    Image.fromarray(SIGN[:110]).save(paths[1])
    whole, top = records(run("serving/client.py", *paths, "--url", server_url))
    assert_same_boxes(quads_of(whole), sign[1])
    assert_same_boxes(quads_of(top), sign[1][:2])


def test_the_camera_program(tmp_path, sign):
    clip = tmp_path / "clip.mp4"
    video = cv2.VideoWriter(str(clip), cv2.VideoWriter.fourcc(*"mp4v"), 10, sign[0].size)
    for _ in range(2):
        video.write(SIGN)
    video.release()
    first, second = records(run("camera/camera.py", clip))
    assert (first["frame"], second["frame"], second["time"]) == (0, 1, 0.1)
    assert_same_boxes(quads_of(second), sign[1])
    missing = run("camera/camera.py", tmp_path / "none.mp4")
    assert (missing.returncode, missing.stderr.splitlines()[-1][-9:]) == (1, "directory")


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_the_tensorrt_program(precision, tmp_path, sign):
    source = shutil.copy(exported("edge", "onnx", precision).path, tmp_path / "edge.onnx")
    sign[0].save(tmp_path / "sign.png")
    program = shutil.copy(DEPLOY / "tensorrt/run.py", tmp_path)
    if precision == "fp16":  # as on a Jetson, where importing it can abort
        (tmp_path / "onnxruntime.py").write_text("raise SystemExit('imported onnxruntime')")
    result = run(program, source, tmp_path / "sign.png")
    assert (tmp_path / "edge.fp16.engine").is_file()
    assert "5 boxes" in result.stdout or "no NVIDIA GPU" in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(("degrees", "signs"), [(0, 3), (20, 1), (90, 1), (180, 1)])
def test_the_reference_decoder_gives_the_detectors_boxes(tmp_path, degrees, signs):
    """Three signs have enough words to count in part as a page."""
    model, picture = exported("edge", "onnx").path, tmp_path / "sign.png"
    stack = Image.fromarray(np.tile(SIGN, (signs, 1, 1)))
    stack.rotate(degrees, Image.Resampling.BICUBIC, expand=True).save(picture)
    (record,) = records(run("reference/decode.py", model, picture))
    detector = Detector(model, max_side=1000)
    assert np.cos(np.radians(detector(picture).angles + degrees)).min() > 0.98
    # The reference stops short of the look at the letters, which may turn words round.
    found = search(detector._runtime, open_picture(picture), detector.threshold, 1000)
    assert len(record["boxes"]) == len(found) == 5 * signs
    lines = set()
    for box in record["boxes"]:
        (twin,) = found[abs(found.quads - box["quad"]).max((1, 2)) < 0.01].to_json()
        assert box["score"] == pytest.approx(twin["score"], abs=1e-3)
        assert np.cos(np.radians(box["angle"] - twin["angle"])) > 0.9999
        lines.add((box["line"], twin["line"]))
    assert len(lines) == len(found.lines()) == len(dict(lines))
