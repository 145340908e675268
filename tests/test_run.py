import json
import runpy
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from pictures import textdet
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import flat_weights, tiny_backbone, tiny_model

from keras_textdet import Detector, load_model, models, training
from keras_textdet.datasets import read_dataset
from keras_textdet.errors import LabelError, ModelError, OutputError, PictureError
from keras_textdet.training.callbacks import checkpoint, schedule
from keras_textdet.training.fine_tuning import FineTuning
from keras_textdet.training.run import Run
from keras_textdet.training.run_folder import RunFolder

RECIPES = Path(__file__).parents[1] / "recipes"


class KilledError(Exception):
    pass


def train(photos, out, **budget):
    run = Run(out, [photos], validations=1, **budget)
    model, curriculum = tiny_model(), training.Curriculum(8, share=1)
    batches = training.dataset(
        photos, model, crop_size=64, first_step=run.first_step, curriculum=curriculum
    )
    model.fit(batches, **run.fit_options())
    return model, run


def test_a_slow_first_step_is_left_out_of_the_minutes(monkeypatch):
    budget = schedule.Schedule(minutes=0.9)
    budget.set_model(tiny_model())
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(schedule, "time", clock)
    budget.on_train_begin()
    for step, seconds in enumerate((600, 620, 640)):
        clock.monotonic = lambda seconds=seconds: seconds
        budget.on_train_batch_end(step)
    assert (budget.step, budget.minutes_spent) == (3, pytest.approx(40 / 60))


def test_a_run_killed_while_saving_ends_where_an_unbroken_one_does(
    labelled_folder, tmp_path, monkeypatch
):
    photos, savez = read_dataset(labelled_folder), np.savez

    def dying(path, *arrays, **progress):
        savez(path, *arrays, **progress)
        if progress["step"] == 5:
            path.write_bytes(path.read_bytes()[:999])
            raise KilledError

    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "SECONDS_APART", 0)
        patch.setattr(checkpoint, "TIMES_THE_COST_APART", 0)
        patch.setattr(np, "savez", dying)
        with pytest.raises(KilledError):
            train(photos, tmp_path / "broken", steps=9)
    waiting = Run(tmp_path / "broken", [photos], steps=9)
    assert (waiting.first_step, waiting.schedule.minutes_spent > 0) == (4, True)

    resumed, whole = (train(photos, tmp_path / name, steps=9)[0] for name in ("broken", "whole"))
    np.testing.assert_allclose(flat_weights(resumed), flat_weights(whole), atol=1e-4)
    assert int(resumed.optimizer.iterations) == 9
    saved = load_model(tmp_path / "broken/model.keras")
    np.testing.assert_array_equal(flat_weights(saved), flat_weights(resumed))
    logged = EventAccumulator(str(tmp_path / "whole/tensorboard")).Reload().Tags()["tensors"]
    assert {"loss", "val_f", "learning_rate", "validation/0"} <= set(logged)


def test_a_run_carries_on_with_the_model_that_it_began_with(labelled_folder, tmp_path):
    photos = read_dataset(labelled_folder)
    first, _ = train(photos, tmp_path, steps=2)
    (tmp_path / "model.keras").unlink()
    run, wider = Run(tmp_path, [photos], steps=2), models.edge(tiny_backbone(), (32, 16, 16))
    assert not run.finished  # until it has a model again
    wider.compile("adam")
    batches = training.dataset(photos, wider, crop_size=64)
    with pytest.raises(ModelError, match="is for another model"):
        wider.fit(batches, **run.fit_options())
    model = run.resumed(wider)
    model.compile("adam")
    model.fit(batches, **run.fit_options())
    saved = load_model(tmp_path / "model.keras")
    assert np.median(abs(flat_weights(saved) - flat_weights(first))) < 1e-4

    path = tmp_path / "checkpoint.npz"
    whole = path.read_bytes()
    for damaged in (b"", whole[:3], whole[:999], whole[:5000] + whole[9000:]):
        path.write_bytes(damaged)
        with pytest.raises(ModelError, match="cut short or damaged"):
            Run(tmp_path, [photos], steps=2)


def test_a_start_that_training_does_not_beat_is_the_result(labelled_folder, tmp_path):
    tiny_model().save(tmp_path / "tiny.keras")
    job = FineTuning([labelled_folder], str(tmp_path / "tiny.keras"), tmp_path / "run", steps=3)
    job.f_before = 0.9
    assert job.fit() == 0.9
    saved = load_model(tmp_path / "run/model.keras")
    np.testing.assert_array_equal(flat_weights(saved), flat_weights(tiny_model()))


def test_another_runs_folder_is_refused(labelled_folder, tmp_path):
    photos = read_dataset(labelled_folder)
    Run(tmp_path / "run", [photos], steps=2, settings={"seed": 1}).fit_options()
    Run(tmp_path / "run", [photos], steps=3)  # nothing was trained, so nothing can be lost
    (tmp_path / "run/model.keras").write_text("mine")
    with pytest.raises(OutputError, match="a different run, whose seed is 1 and not 2"):
        Run(tmp_path / "run", [photos], steps=2, settings={"seed": 2})
    (tmp_path / "run/run.json").unlink()
    with pytest.raises(OutputError, match=r"already holds a model\.keras"):
        Run(tmp_path / "run", [photos], steps=2)


def test_the_command_survives_a_kill_and_writes_a_model(labelled_folder, tmp_path):
    tiny_model().save(tmp_path / "tiny.keras")
    arguments = ["train", labelled_folder, "--model", "tiny.keras", "--out", "run"]
    arguments += ["--minutes", "0.25"]
    settings = tmp_path / "run/run.json"
    command = [sys.executable, "-m", "keras_textdet", *arguments]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while process.poll() is None and not (tmp_path / "run/checkpoint.npz").exists():
            time.sleep(0.05)
        with pytest.raises(OutputError, match="another run is writing here"):
            RunFolder(tmp_path / "run", json.loads(settings.read_bytes())["settings"]).claim()
        process.kill()
    result = textdet(*arguments, cwd=tmp_path)
    assert result.returncode == 0
    assert "Training on " in result.stderr
    for words in ("2 photos to train on", "F before: 0.000", " at step ", "F after: "):
        assert words in result.stdout
    last = json.loads((tmp_path / "run/log.jsonl").read_text().splitlines()[-1])
    assert last["minutes"] >= 0.25
    assert Detector(tmp_path / "run/model.keras").contract.head == "rbox"

    label = labelled_folder / "gt_img_2.txt"
    label.write_text(label.read_text().split("\n", 1)[1])
    with pytest.raises(OutputError, match="a different run, whose training data"):
        FineTuning([labelled_folder], str(tmp_path / "tiny.keras"), tmp_path / "run", minutes=0.25)


@pytest.mark.parametrize("lines", [("--unit", "line"), ("--model", "afctpn_mobilenetv4")])
def test_check_lists_problems_and_draws_samples_without_training(lines, labelled_folder, tmp_path):
    (labelled_folder / "img_2.png").write_bytes(b"not a picture")
    options = "--out", "run", "--check", *lines
    result = textdet("train", labelled_folder, *options, cwd=tmp_path)
    assert "15 lines and 0 don't-care regions" in result.stdout
    assert "img_2.png" in result.stdout
    (sheet,) = (tmp_path / "run").iterdir()
    assert np.std(Image.open(sheet)) > 20


def test_what_cannot_be_trained_on_is_one_line(labelled_folder, tmp_path):
    tiny_model().save(tmp_path / "tiny.keras")
    model, out = str(tmp_path / "tiny.keras"), tmp_path / "run"
    with pytest.raises(ModelError, match=r"starts from a \.keras file"):
        FineTuning([labelled_folder], "edge.tflite", out, steps=1)
    with pytest.raises(LabelError, match="no text to learn from, outside the validation"):
        FineTuning([labelled_folder], model, out, val=labelled_folder, steps=1)
    job = FineTuning([labelled_folder], model, out, steps=1)
    (labelled_folder / "img_2.png").write_bytes(b"not a picture")
    with pytest.raises(PictureError, match=r"img_2\.png"):
        job.fit()


@pytest.mark.parametrize(
    ("recipe", "options"),
    [
        (
            "edge_rbox",
            "--icdar {0} --start random --scenes --mine-with edge --precision mixed_bfloat16",
        ),
        ("edge_rbox", "--icdar {0} --td500 {1} --start text --muon --freeze stem"),
        ("edge", "--icdar {0} --td500 {1} --backgrounds {0} --start edge --teacher edge"),
        ("large", "--icdar {0} --td500 {1} --start random --workers 1"),
        ("afctpn_mobilenetv4", "--td500 {1} --icdar {0} --total-text {0}"),
        ("afctpn_vgg16", "--icdar {0} --total-text {0} --close-ups {0} --start random"),
        ("afctpn_resnet50", "--icdar {0} --start random"),
        ("afctpn_paper", "{0} --backbone resnet50 --stride 16"),
        ("afctpn_strides", "--icdar {0} --stride 2"),
        ("frb_resnet18", "--icdar {0} --total-text {0} --teacher edge --mine-with edge"),
        ("frb_td500", "--td500 {1} --mtwi {1}"),
        ("frb_paper", "{1} --width 8"),
    ],
)
@pytest.mark.usefixtures("eagerly", "unvalidated")
def test_a_recipe_writes_a_model(recipe, options, labelled_folder, tmp_path, monkeypatch, capsys):
    lines = tmp_path / "lines"
    lines.mkdir()
    for number in (1, 2):
        (lines / f"{number}.png").symlink_to(labelled_folder / "img_1.png")
        (lines / f"{number}.gt").write_text("0 0 30 30 300 50 0.0")
    options = f"{options} --out {tmp_path}/run --steps 1 --crop-size 64 --batch-size 2"
    monkeypatch.setattr(sys, "argv", [recipe, *options.format(labelled_folder, lines).split()])
    monkeypatch.syspath_prepend(RECIPES)
    model = runpy.run_path(RECIPES / f"{recipe}.py")["model"]
    assert np.isfinite(model.history.history["loss"]).all()
    assert (tmp_path / "run/model.keras").exists()
    with pytest.raises(SystemExit):
        runpy.run_path(RECIPES / f"{recipe}.py")
    assert "already finished" in capsys.readouterr().out


@pytest.mark.usefixtures("eagerly", "unvalidated")
def test_the_ablations_train_without_a_part(labelled_folder, tmp_path, monkeypatch, capsys):
    options = f"--icdar {labelled_folder} --out {tmp_path} --without crf --seeds 0 --width 2"
    options += " --steps 1 --crop-size 64 --batch-size 2"
    monkeypatch.setattr(sys, "argv", ["frb_ablations", *options.split()])
    model = runpy.run_path(RECIPES / "frb_ablations.py")["model"]
    assert model.get_layer("frb").mfrm.crf is None
    assert "without crf, seed 0: F 0." in capsys.readouterr().out
