import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from keras_textdet.datasets import icdar, read_dataset, read_predictions, td500, total_text
from keras_textdet.datasets.rows import parse_rows
from keras_textdet.errors import LabelError

CLEAN = "1,2,30,2,30,14,1,14,$5,000\n5,20,40,20,40,30,5,30,###\n5,40,40,40,40,50,5,50,#1\n"


def folder_of(tmp_path, files):
    for name, content in files.items():
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (64, 48)).save(path)
        else:
            path.write_text(content, "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", " \n\n,,,,\n"),
        CLEAN.rstrip(),
        CLEAN.replace(",", ";").replace("$5;", "$5,"),
        CLEAN.replace(",", "\t").replace("$5\t", "$5,"),
        CLEAN.replace("0,", "0.0, "),
        CLEAN.replace("$5,000", '"$5,000"').replace("###", '"###"'),
        CLEAN.replace("###", "###,"),
    ],
)
def test_icdar_as_people_save_it(saved):
    regions = parse_rows(saved.encode(), "gt.txt", icdar.parse_row)
    assert [region.ignored for region in regions] == [False, True, False]
    assert (regions[0].text, regions[2].text) == ("$5,000", "#1")
    assert regions[0].polygon.tolist() == [[1, 2], [30, 2], [30, 14], [1, 14]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n1,2,3,4,word", "line 2: expected eight numbers"),
        (b"1,5;2;3;4;5;6;7;8;word", "line 1: .* separated by commas"),
        (b"1,2,3,4,5,6,7,nan,word", "line 1: expected eight numbers"),
        (b"1,2,3,4,5,6,7,8,9,10,11,12,word", "line 1: more than four corners"),
        (CLEAN.encode("utf-16"), "line 1: not UTF-8"),
    ],
)
def test_a_bad_row_names_its_file_line_and_cause(content, cause):
    with pytest.raises(LabelError, match=f"gt.txt, {cause}"):
        parse_rows(content, "gt.txt", icdar.parse_row)


points = st.tuples(st.integers(-99, 9999), st.integers(-99, 9999))
texts = st.from_regex(r"[A-Za-z$é漢][A-Za-z0-9,#.]{0,6}[a-z0-9]|[0-9]{1,5}", fullmatch=True)


def row_of(corners, text):
    return ",".join(f"{x},{y}" for x, y in corners) + f",{text}"


@given(st.lists(points, min_size=4, max_size=4), texts)
def test_icdar_rows_read_back(corners, text):
    region = icdar.parse_row(row_of(corners, text))
    assert (set(map(tuple, region.polygon.tolist())), region.text) == (set(corners), text)
    assert not region.ignored


@given(st.lists(points, min_size=1, max_size=12), texts)
def test_total_text_rows_read_back(corners, text):
    region = total_text.parse_row(row_of(corners, text))
    assert (set(map(tuple, region.polygon.tolist())), region.text) == (set(corners), text)
    assert region.ignored == (len(corners) < 3)


@pytest.mark.parametrize("mark", ["#", "##", "###", "###,,"])
def test_total_text_dont_care(mark):
    assert total_text.parse_row(f"0,0,9,0,9,9,{mark}").ignored


def test_total_text_refuses_to_guess_between_text_and_a_corner():
    with pytest.raises(ValueError, match="cannot tell the text"):
        total_text.parse_row("0,0,9,0,9,9,5,000")
    assert total_text.parse_row('0,0,9,0,9,9,"5,000"').text == "5,000"


@given(st.integers(1, 900), st.integers(1, 900), st.floats(-1.5, 1.5), st.booleans())
def test_td500_boxes_turn_clockwise_about_their_centres(width, height, angle, difficult):
    region = td500.parse_row(f"3 {int(difficult)} -10 20 {width} {height} {angle}")
    top = width * np.array([np.cos(angle), np.sin(angle)])
    np.testing.assert_allclose(region.polygon.mean(0), (width / 2 - 10, height / 2 + 20), atol=0.01)
    np.testing.assert_allclose(region.polygon[1] - region.polygon[0], top, atol=0.01)
    assert region.ignored == difficult


def test_td500_folder_is_lines_in_stored_pixels(tmp_path):
    folder_of(tmp_path, {"IMG_1.gt": "0 0 1 2 30 10 0\r\n", "IMG_2.gt": "", "IMG_2.JPG": None})
    exif = Image.Exif()
    exif[274] = 6
    Image.new("RGB", (64, 48)).save(tmp_path / "IMG_1.JPG", exif=exif)
    dataset = read_dataset(tmp_path)
    assert (dataset.unit, [len(photo.regions) for photo in dataset]) == ("line", [1, 0])
    assert dataset.photos[0].pixels().shape == (48, 64, 3)


def test_one_half_of_total_text_is_read_without_the_other(tmp_path, caplog):
    row = "0,0,9,0,9,9,a"
    files = {"train_images/img1.JPG": None, "train_gts/img1.jpg.txt": row}
    files |= {"train_gts/img2.jpg.txt": row}
    files |= {"test_images/img3.jpg": None, "test_gts/img3.jpg.txt": row}
    folder_of(tmp_path, files)
    assert [photo.path.stem for photo in read_dataset(tmp_path / "train_images")] == ["img1"]
    assert "img2.jpg.txt: skipped" in caplog.text
    with pytest.raises(LabelError, match="more than one set"):
        read_dataset(tmp_path)


def test_every_tenth_photo_in_numeric_order_is_for_validation(tmp_path):
    folder_of(tmp_path, {f"gt_img_{number}.txt": CLEAN for number in range(1, 26)})
    training, validation = read_dataset(tmp_path).split()
    assert [photo.path.stem for photo in validation] == ["img_1", "img_11", "img_21"]
    assert len(training) == 22


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.jpg": None}, "no label files"),
        ({"a.jpg": None, "b.jpg": None, "gt_a.txt": ""}, "add gt_b.txt"),
        ({"a.jpg": None, "a.png": None, "gt_a.txt": ""}, "share a name"),
    ],
)
def test_an_ambiguous_folder_is_refused(tmp_path, files, cause):
    with pytest.raises(LabelError, match=cause):
        read_dataset(folder_of(tmp_path, files))


def test_predictions_from_a_folder_or_a_zip(tmp_path):
    row = "1, 2, 30, 2, 30, 14, 1, 14, 0.9"
    folder_of(tmp_path, {"set/gt_a.txt": "", "set/gt_b.txt": "", "res/res_b.txt": row})
    with zipfile.ZipFile(tmp_path / "res.zip", "w") as archive:
        archive.writestr("run/res_b.txt", row)
        archive.writestr("__MACOSX/run/._res_b.txt", b"\0\5\xff")
    dataset = read_dataset(tmp_path / "set")
    for name in ("res", "res.zip"):
        nothing, ((quad, score),) = read_predictions(tmp_path / name, dataset)
        assert (len(nothing), quad[2].tolist(), round(score, 3)) == (0, [30, 14], 0.9)
    with pytest.raises(LabelError, match="no predictions for these photos"):
        read_predictions(tmp_path / "set", dataset)


def test_the_real_test_labels(data):
    regions = [r for photo in read_dataset(data / "icdar2015/test") for r in photo.regions]
    assert (len(regions), sum(region.ignored for region in regions)) == (5230, 3153)
