import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from pictures import TEXTDET, records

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
