"""Every command reads a user's sets in the same way, and finds a mistyped path at once."""

import shutil
import subprocess
import sys

import pytest
from pictures import textdet

PHRASES = "".join(f"10,10,90,10,90,30,10,30,TOTAL {n}\n" for n in range(30))


def test_a_few_validation_photos_take_the_unit_of_the_training_set(labelled_folder, tmp_path):
    val = shutil.copytree(labelled_folder, tmp_path / "val")
    (labelled_folder / "gt_img_1.txt").write_text(PHRASES)
    result = textdet("train", labelled_folder, "--val", val, "--out", tmp_path / "run", "--check")
    assert "40 lines and" in result.stdout
    assert "15 lines and" in result.stdout


def test_saved_predictions_are_scored_by_the_unit_of_the_transcripts(labelled_folder, tmp_path):
    (labelled_folder / "gt_img_1.txt").write_text(PHRASES)
    (tmp_path / "res").mkdir()
    (tmp_path / "res/res_img_1.txt").write_text("10,10,90,30\n")
    assert "40 lines" in textdet("eval", labelled_folder, "--predictions", tmp_path / "res").stdout


@pytest.mark.parametrize(
    "arguments",
    [
        "train typo --out run",
        "train . --val typo --out run",
        "train . --model typo.keras --out run",
        "export typo.keras --to tflite --out model.tflite",
    ],
)
def test_a_mistyped_path_is_found_before_keras_loads(arguments, tmp_path):
    program = (
        "import atexit, sys; from keras_textdet.cli import main\n"
        "atexit.register(lambda: print('keras' in sys.modules)); main()"
    )
    command = [sys.executable, "-c", program, *arguments.split()]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "typo" in result.stderr
    assert "no such file" in result.stderr
    assert result.stdout == "False\n"
