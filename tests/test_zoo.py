import json
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pictures import assert_same_boxes
from safetensors import safe_open

from keras_textdet import Detector, create_model
from keras_textdet.contract import Contract
from keras_textdet.datasets import read_dataset
from keras_textdet.errors import ModelError
from keras_textdet.evaluation import predict, score
from keras_textdet.models.channels import links
from keras_textdet.zoo import CARDS
from keras_textdet.zoo.provenance import open_pinned, pinned, provenance

ROOT = Path(__file__).parents[1]
SHIPPED = [name for name, card in CARDS.items() if card.shipped]
# F on the first of ICDAR 2015's validation photos. The slower the model, the less it is shown.
MEASURED = {
    "large": (8, None, "iou", 0.86),
    "afctpn_mobilenetv4": (25, None, "coverage", 0.875),
    "afctpn_resnet50": (4, 640, "iou", 0.435),
    "afctpn_vgg16": (3, 640, "iou", 0.889),
    "frb_resnet18": (15, None, "iou", 0.78),
}


def validation_f(data, name, count=100, max_side=None, protocol="iou"):
    photos = read_dataset(data / "icdar2015/train").split()[1]
    photos = replace(photos, photos=photos.photos[:count])
    return score(photos, predict(Detector(name, max_side=max_side), photos), protocol).f


def test_the_default_model_scores_what_its_page_says(data):
    page = (ROOT / "docs/edge.md").read_text("utf-8")
    published = re.search(r"ICDAR 2015, street photos \| (\S+)", page)[1]
    assert validation_f(data, "edge") == pytest.approx(float(published), abs=0.01)


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != "edge"])
def test_a_shipped_model_scores_what_it_did(name, data):
    *settings, measured = MEASURED[name]
    assert validation_f(data, name, *settings) == pytest.approx(measured, abs=0.03)


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_weights_lead_back_to_a_fixed_start(name):
    record = json.loads(CARDS[name].provenance.read_bytes())
    while isinstance(record, dict):
        assert (ROOT / record["recipe"]).is_file()
        assert not any(str(value).startswith("/") for value in record["arguments"].values())
        record = record["parent"]
    assert record in ("imagenet", "random") or "@" in record


@pytest.mark.parametrize("name", ["afctpn_vgg16", "frb_resnet18"])
def test_a_model_trained_afresh_is_decoded_as_the_shipped_one_is(name):
    with safe_open(CARDS[name].float_weights, "numpy") as file:
        shipped = Contract.from_json(file.metadata()["contract"])
    fresh = create_model(name, weights=None).contract
    assert replace(fresh, threshold=shipped.threshold) == shipped  # training chooses that


def test_edge_has_no_dead_channels():
    assert all(link.is_live.all() for link in links(create_model("edge")))


def test_a_record_holds_each_stage_and_pins_its_first_parent(tmp_path):
    for stage, start in (("first", "text"), ("second", f"{tmp_path}/first/model.keras")):
        settings = {"start": start, "icdar": f"{tmp_path}/icdar2015/train", "steps": None}
        (tmp_path / stage).mkdir()
        (tmp_path / stage / "run.json").write_text(json.dumps({"settings": settings}))
    stage = {"recipe": "recipes/edge.py", "arguments": {"icdar": "icdar2015/train"}}
    expected = stage | {"parent": stage | {"parent": pinned("edge")}}
    assert provenance(tmp_path / "second/model.keras", "edge") == expected


def test_publishing_averages_the_models_and_records_them(labelled_folder, tmp_path, monkeypatch):
    model = create_model("edge")
    bias = model.get_layer("score").bias
    shipped, parent = bias.numpy(), pinned("edge")
    for seed in (1, 2):
        (tmp_path / str(seed)).mkdir()
        settings = {"settings": {"start": parent, "seed": seed}}
        (tmp_path / f"{seed}/run.json").write_text(json.dumps(settings))
        bias.assign(shipped + seed)
        model.save(tmp_path / f"{seed}/model.keras")
    options = f"edge 1/model.keras {labelled_folder} --out out --threshold 0.8"
    options += " --average 2/model.keras --average edge"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["publish", *options.split()])
    monkeypatch.setitem(CARDS, "edge", replace(CARDS["edge"], ships_tflite=False))  # it is slow
    published = runpy.run_path(ROOT / "recipes/publish.py")["model"]
    assert published.get_layer("score").bias.numpy() == pytest.approx(shipped + 1, abs=0.01)
    other = {"recipe": "recipes/edge.py", "arguments": {"seed": 2}, "parent": parent}
    assert json.loads(Path("out/edge.json").read_bytes())["averaged_with"] == [other, parent]


@pytest.mark.parametrize(
    ("name", "first"), [("edge", "781119107443"), ("frb_resnet18", "55150d131cf6")]
)
def test_an_earlier_version_of_a_zoo_model_opens_from_the_history(name, first, sign):
    if subprocess.run(["git", "cat-file", "-e", first], cwd=ROOT).returncode:
        pytest.skip("this is not a clone with its whole history")
    model = open_pinned(f"{name}@{first}")
    assert model.get_layer("stem_bn").gamma.shape == (32,)
    assert_same_boxes(Detector(model)(sign[0]).quads, sign[1])
    with pytest.raises(ModelError, match=f"not in this clone's history; today's is {pinned(name)}"):
        open_pinned(f"{name}@000000000000")
