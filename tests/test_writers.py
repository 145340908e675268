"""`detect --format --out`: labels to correct, score and train on."""

import json

import numpy as np
import pytest
from pictures import assert_same_boxes, contents, run_batch, textdet
from PIL import Image

from keras_textdet import Detections
from keras_textdet.batch import Results
from keras_textdet.datasets import read_dataset, read_predictions
from keras_textdet.errors import OutputError
from keras_textdet.evaluation import score

every_format = pytest.mark.parametrize("form", ["jsonl", "icdar", "paddle", "labelme"])


@pytest.fixture
def photos(tmp_path, sign, monkeypatch):
    """A sign, one that EXIF rotates upright, and a blank, under names that repeat."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos/more").mkdir(parents=True)
    sign[0].save("photos/a b.png")
    exif = Image.Exif()
    exif[274] = 6
    sign[0].transpose(Image.Transpose.ROTATE_90).save("photos/more/a b.JPG", exif=exif)
    Image.new("RGB", (64, 64)).save("photos/漢.png")
    return tmp_path / "photos"


@pytest.fixture
def save(detector):
    def run(out, form, sources=("photos",), overwrite=False):
        return run_batch(detector, *sources, results=Results(out, form), overwrite=overwrite)[1]

    return run


@every_format
@pytest.mark.parametrize("out", ["photos", "labels"])
def test_what_is_written_reads_back(photos, save, sign, form, out):
    assert save(photos.parent / out, form) == []
    dataset = read_dataset("." if (out, form) == ("labels", "icdar") else out)
    plain, blank, turned = dataset
    assert (blank.regions, dataset.remarks) == ((), ())
    assert_same_boxes([region.polygon for region in plain.regions], sign[1])
    assert turned.pixels().shape[:2] == ((480, 320) if form == "icdar" else (320, 480))
    assert len(turned.regions) == 5
    for left, top, right, bottom in (r.polygon[::2].ravel().astype(int) for r in turned.regions):
        assert (turned.pixels()[top:bottom, left:right] < 100).mean() > 0.1


@pytest.mark.parametrize(("labels", "predictions"), [("paddle", "icdar"), ("icdar", "jsonl")])
def test_predictions_are_scored_in_the_frame_of_the_labels(photos, save, labels, predictions):
    out = photos.parent / ("saved" if predictions == "icdar" else "saved.jsonl")
    save(photos, labels)
    save(out, predictions)
    dataset = read_dataset(photos)
    counts = score(dataset, [found.quads for found in read_predictions(out, dataset)])
    assert (counts.f, counts.labels) == (1, 10)


@pytest.mark.parametrize(("form", "name"), [("icdar", "res_a b.txt"), ("labelme", "a b.json")])
def test_a_photos_labels_are_kept_while_new_photos_get_theirs(photos, save, form, name):
    (photos / name).write_text("corrected")
    (fault,) = save(photos, form)
    assert "--overwrite" in fault
    assert (photos / name).read_text() == "corrected"
    assert (photos / "more" / name).exists()
    assert save(photos, form, overwrite=True) == []
    assert len(read_dataset(photos).photos[0].regions) == 5


@pytest.mark.parametrize(("form", "name"), [("paddle", "Label.txt"), ("jsonl", "a.jsonl")])
def test_a_sets_file_is_kept_until_there_is_something_to_replace_it(photos, save, form, name):
    (photos / name).write_text("corrected")
    with pytest.raises(OutputError, match="already exists"):
        save(photos / name, form)
    save(photos / name, form, ["missing.jpg"], overwrite=True)
    assert (photos / name).read_text() == "corrected"
    save(photos / name, form, overwrite=True)
    assert len(read_dataset(photos)) == 3


@every_format
def test_a_photo_is_never_overwritten(photos, save, form):
    before = contents(photos)
    with pytest.raises(OutputError):
        save(photos / "a b.png", form, overwrite=True)
    assert contents(photos) == before


def test_what_labels_cannot_hold_is_refused_and_the_rest_goes_on(photos, save, sign):
    sign[0].save(photos / "a b.tif")
    sign[0].save(photos / "fax.tif", save_all=True, append_images=[sign[0]])
    (photos / "clip.mp4").touch()
    clash, video, *pages = save(photos, "labelme", ["photos", "photos/a b.png"])
    assert ("shares its name" in clash, "not video" in video) == (True, True)
    assert all("pages" in fault for fault in pages)
    assert [path.name for path in sorted(photos.glob("*.json"))] == ["a b.json", "漢.json"]


def test_ppocrlabel_finds_its_photos_by_folder_and_name(photos, save):
    save(photos, "paddle", ["photos/a b.png"])
    name, boxes = (photos / "Label.txt").read_text().split("\t")
    assert name == "photos/a b.png"
    assert list(json.loads(boxes)[0]) == ["transcription", "points", "difficult"]


@pytest.mark.parametrize(("form", "corners"), [("icdar", 4), ("paddle", 6), ("labelme", 6)])
def test_labels_take_a_boxs_polygon_and_text(photos, form, corners):
    arch = np.array([[10, 30], [50, 10], [90, 30], [90, 50], [50, 30], [10, 50]], np.float32)
    quad = [[10, 10], [90, 10], [90, 50], [10, 50]]
    found = Detections([quad], [0.9], curves=[arch], texts=["Café, 漢"])
    run_batch(lambda _: found, "photos", results=Results(photos, form))
    (region,) = read_dataset(photos).photos[0].regions
    assert region.text == "Café, 漢"
    np.testing.assert_allclose(region.polygon, arch if corners == 6 else quad)


def test_from_the_command_line(labelled_folder, tmp_path):
    command = "detect", labelled_folder, "--format", "icdar", "--out", tmp_path / "saved"
    first, second = textdet(*command), textdet(*command)
    assert (first.returncode, first.stdout, first.stderr) == (0, "", "")
    assert (second.returncode, len(second.stderr.splitlines())) == (1, 1)
    result = textdet("eval", labelled_folder, "--predictions", tmp_path / "saved", "--json")
    assert json.loads(result.stdout)["f"] == 1
