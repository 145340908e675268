import json
import os
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from keras_textdet.datasets import (
    Region,
    icdar,
    labelme,
    paddle,
    read_dataset,
    read_predictions,
    td500,
    total_text,
)
from keras_textdet.datasets.entries import outline
from keras_textdet.datasets.rows import parse_rows
from keras_textdet.errors import LabelError
from keras_textdet.geometry.polygons import rectangle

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
        CLEAN.replace("###", "###,remark"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("###", "###,").replace("#1", "#1,"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("1;2;", "1,0;2,0;") + '"";"";""',
        '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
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
        (b"x1,y1,x2,y2,x3,y3,x4,y4,text", "line 1: .* Remove any title, header or comment"),
        (b"1.151;50;1.290;50;1.290;80;1.151;80;word", "line 1: 1.151 may hold a thousands mark"),
        (b'990,50,"1,290",50,"1,290",80,990,80,word', "line 1: 1,290 may hold a thousands mark"),
        (b"1 151;5;1 290;5;1 290;8;1 151;8;word", "line 1: 1 151 may hold a thousands mark"),
        (b"1,151,50,1,290,50,1,290,80,1,151,80,word", "line 1: more than four corners"),
        (b"10,20,35,15,60,20,60,40,10,40,word", "line 1: more than four corners"),
        (b"110,120,135,115,160,120,160,140,110,140", "line 1: more than four corners"),
        (b"1,2,3,4,5,6,7,nan,word", "line 1: expected eight numbers"),
        (b"1,2,3,4,5,6,7,8,9,10,11,12,word", "line 1: more than four corners"),
        (CLEAN.encode("utf-16"), "line 1: not UTF-8"),
    ],
)
def test_a_bad_row_names_its_file_line_and_cause(content, cause):
    with pytest.raises(LabelError, match=f"gt.txt, {cause}"):
        parse_rows(content, "gt.txt", icdar.parse_row)


@pytest.mark.parametrize("text", ["5,000", "1,234.50", "12,500", "8,Jalan 7,", '12"', "1.151"])
def test_text_that_starts_with_numbers_is_text(text):
    rows = f"1.125,2,30.5,2,30,14,1,14,word\n1,2,30,2,30,14,1,14,{text}"
    first, second = parse_rows(rows.encode(), "gt.txt", icdar.parse_row)
    assert (first.polygon[0, 0], len(second.polygon), second.text) == (1.125, 4, text)


@given(st.lists(st.text('019,;.\t"\\ a漢', max_size=8).map(str.strip), max_size=3))
def test_any_text_that_is_written_reads_back(texts):
    written = icdar.as_text(Region(rectangle(0, 0, 90, 20), text) for text in texts)
    regions = parse_rows(written.encode(), "res.txt", icdar.parse_row)
    assert [(len(region.polygon), region.text) for region in regions] == [(4, t) for t in texts]


def test_icdar_2013_escapes_quotes_with_a_backslash():
    assert icdar.parse_row(r'1 2 30 14 "\"Club\""').text == '"Club"'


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


@given(st.lists(points, min_size=3, max_size=20), st.none() | texts)
def test_cvat_polygons_read_back(corners, text):
    row = ",".join(f"{x:.1f},{y:.1f}" for x, y in corners) + (f',"{text}"' if text else "")
    region = icdar.parse_row(row)
    assert (set(map(tuple, region.polygon.tolist())), region.text) == (set(corners), text or "")


@pytest.mark.parametrize("mark", ["#", "##", "###", "###,,"])
def test_total_text_dont_care(mark):
    assert total_text.parse_row(f"0,0,9,0,9,9,{mark}").ignored


def test_total_text_refuses_to_guess_between_text_and_a_corner():
    with pytest.raises(ValueError, match="cannot tell the text"):
        total_text.parse_row("0,0,9,0,9,9,5,000")
    assert total_text.parse_row('0,0,9,0,9,9,"5,000"').text == "5,000"


@given(st.integers(1, 900), st.integers(1, 900), st.floats(-1.5, 1.5), st.booleans())
def test_td500_boxes_rotate_clockwise_about_their_centres(width, height, angle, difficult):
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


def test_total_text_as_its_authors_publish_it(tmp_path):
    records = """x: [[10 50 50
  10]], y: [[ 5  5 30 30]], ornt: [u'h'], transcriptions: [u"CAF\\xc9'S"]
x: [[1 5 9 9 5 1]], y: [[2 1 2 8 7 8]], ornt: [u'c'],
transcriptions: [u'2019']
x: [[1 9 9]], y: [[1 1 9]], ornt: [u'#'], transcriptions: [u'#']"""
    for split, name in (("Train", "img11"), ("Test", "img1")):
        folder_of(tmp_path, {f"Images/{split}/{name}.jpg": None})
        folder_of(tmp_path, {f"Groundtruth/Polygon/{split}/poly_gt_{name}.txt": records})
    for source in ("Images/Train", "Groundtruth/Polygon/Train"):
        (photo,) = read_dataset(tmp_path / source)
        found = [(r.text, len(r.polygon), r.ignored) for r in photo.regions]
        assert found == [("CAFÉ'S", 4, False), ("2019", 6, False), ("#", 3, True)]
        assert photo.regions[0].polygon.tolist() == rectangle(10, 5, 50, 30).tolist()
        assert photo.path == tmp_path / "Images/Train/img11.jpg"


ARCH = [(x, 5 + abs(x - 25)) for x in range(10, 45, 5)]
ARCH += [(x, y + 12) for x, y in ARCH[::-1]]
ARCH_ROW = row_of(ARCH, "")[:-1]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("1001.txt", "10,5,40,32," + row_of(np.subtract(ARCH, (10, 5)), "")[:-1], ""),
        ("0001001.txt", f"{ARCH_ROW},####A, b", "A, b"),
        (
            "1001.xml",
            f'<Annotations><image file="1001.jpg"><box><label>A b</label><segs>{ARCH_ROW}</segs>'
            '<pts x="1" y="2"/></box></image></Annotations>',
            "A b",
        ),
    ],
)
def test_the_three_layouts_of_ctw1500(tmp_path, name, content, text):
    folder_of(tmp_path, {"test_images/1001.jpg": None, f"ctw1500_test_labels/{name}": content})
    dataset = read_dataset(tmp_path / "test_images")
    (line,) = dataset.photos[0].regions
    assert (dataset.unit, line.text, line.ignored) == ("line", text, False)
    assert line.polygon.tolist() == outline(ARCH).tolist()


@pytest.mark.parametrize("boxes", [1, 3])
def test_cvat_mixes_boxes_and_polygons(tmp_path, boxes):
    rows = ['1.0 2.0 30.5 14.0 "No, 1 2 3"'] * boxes + [f'{ARCH_ROW},"7"'] * 2
    folder_of(tmp_path, {"default/images/a.jpg": None, "default/gt_a.txt": "\n".join(rows)})
    found = [(r.polygon.tolist(), r.text) for r in read_dataset(tmp_path).photos[0].regions]
    box = rectangle(1, 2, 30.5, 14).tolist(), "No, 1 2 3"
    assert found == [box] * boxes + [(outline(ARCH).tolist(), "7")] * 2


@pytest.mark.parametrize(
    "form", ["detections.jsonl", "Label.txt", "labelme/a.json", "res/res_a.txt"]
)
def test_saved_polygons_are_read_back(tmp_path, form):
    photo, path = folder_of(tmp_path, {"a.jpg": None, "gt_a.txt": ""}) / "a.jpg", tmp_path / form
    dataset = read_dataset(tmp_path)
    quad, arch = rectangle(10, 5, 40, 32), outline(ARCH)
    regions = [Region(quad), Region(arch, "arch")]
    boxes = [{"quad": quad.tolist()}, {"quad": quad.tolist(), "polygon": arch.tolist()}]
    content = {
        "detections.jsonl": json.dumps({"boxes": boxes, "source": "a.jpg"}),
        "Label.txt": paddle.as_text(path, photo, regions),
        "labelme/a.json": labelme.as_text(path, photo, (64, 48), regions),
        "res/res_a.txt": f"10,5,40,5,40,32,10,32,1\n{ARCH_ROW},1",
    }
    folder_of(tmp_path, {form: content[form]})
    (found,) = read_predictions(tmp_path / form.split("/")[0], dataset)
    assert [polygon.tolist() for polygon in found.polygons] == [quad.tolist(), arch.tolist()]
    assert (found.quads.shape, found.scores.tolist()) == ((2, 4, 2), [1, 1])


def test_saved_text_is_not_taken_for_a_score(tmp_path):
    folder_of(tmp_path, {"set/gt_a.txt": "", "set/gt_b.txt": ""})
    row = "1,2,30,2,30,14,1,14,"
    folder_of(tmp_path, {"res/res_a.txt": row + "2019", "res/res_b.txt": row + "word"})
    found = read_predictions(tmp_path / "res", read_dataset(tmp_path / "set"))
    assert [photo.scores.tolist() for photo in found] == [[1], [1]]


def test_labels_for_a_photo_on_another_drive_give_its_whole_path(tmp_path, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    photo, path = tmp_path / "a.jpg", tmp_path / "out/Label.txt"
    with monkeypatch.context() as windows:
        windows.setattr(os.path, "relpath", across_drives)
        row, document = paddle.as_text(path, photo, []), labelme.as_text(path, photo, (9, 9), [])
    assert row.split("\t")[0] == json.loads(document)["imagePath"] == str(photo)


def test_a_url_is_refused_without_its_password():
    with pytest.raises(LabelError, match=r"^http://localhost/x: no such"):
        read_dataset("http://me:secret@localhost/x")


def test_one_split_of_total_text_is_read_without_the_other(tmp_path, caplog):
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


@pytest.mark.parametrize(
    ("texts", "prefer", "unit"),
    [
        ([f"TOTAL {n}" if n % 3 else str(n) for n in range(30)], None, "line"),
        ([f"TOTAL {n}" for n in range(30)], "word", "word"),
        ([str(n) if n % 10 else f"No. {n}" for n in range(200)], None, "word"),
        (["number plate"] * 30, None, "word"),
    ],
)
def test_transcripts_tell_lines_from_words(texts, prefer, unit, labelled_folder):
    rows = "".join(f"10,10,90,10,90,30,10,30,{text}\n" for text in texts)
    (labelled_folder / "gt_img_1.txt").write_text(rows)
    assert read_dataset(labelled_folder, prefer).unit == unit
