import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import av
import pillow_heif
import pytest
from pictures import SIGN_WORDS, TEXTDET, records, textdet

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_source_archive_detects_text(tmp_path, sign):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "runs")
    )
    subprocess.run([sys.executable, "-m", "build", "-o", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site/keras_textdet/zoo/weights/edge.safetensors").is_file()
    sign[0].save(tmp_path / "sign.png")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    result = subprocess.run(
        [*TEXTDET, "detect", "sign.png"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert len(records(result)[0]["boxes"]) == 5


def test_the_dependencies_detect_in_pictures_pages_and_video(tmp_path, sign):
    """`make lowest` runs these tests with the oldest version of each that setup.cfg allows."""
    image, folder = sign[0], tmp_path / "in"
    folder.mkdir()
    for name in ("a.jpg", "b.png", "c.pdf"):
        image.save(folder / name)
    pillow_heif.from_pillow(image).save(folder / "d.heic", enc_params={"preset": "ultrafast"})
    with av.open(str(folder / "e.mp4"), "w") as video:
        stream = video.add_stream("libx264", 10, width=image.width, height=image.height)
        for frame in (av.VideoFrame.from_image(image), av.VideoFrame.from_image(image), None):
            video.mux(stream.encode(frame))

    saving = "--out found.jsonl --draw drawn --crops crops --redact hidden".split()
    result = textdet("detect", *sorted(folder.iterdir()), *saving, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    lines = (tmp_path / "found.jsonl").read_text().splitlines()
    assert [len(json.loads(line)["boxes"]) for line in lines] == [5] * 6
    hidden = textdet("detect", "hidden/e.mp4", cwd=tmp_path)
    assert [record["boxes"] for record in records(hidden)] == [[], []]


@pytest.mark.skipif(not find_spec("rapidocr"), reason="install the 'read' extra")
def test_the_dependencies_read(detector, sign):
    texts = detector(sign[0]).read(sign[0]).texts
    assert texts.tolist() == [word[0] for word in SIGN_WORDS]


def test_the_dependencies_draw_scenes_and_score_them(tmp_path):
    assert textdet("synth", "--out", tmp_path / "scenes", "--count", 2).returncode == 0
    result = textdet("eval", tmp_path / "scenes", "--json", "--report", tmp_path / "report.html")
    assert json.loads(result.stdout)["photos"] == 2
    assert "--protocol" in textdet("eval", "--help").stdout
