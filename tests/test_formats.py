"""The same labels, as each tool saves them, must read as the same regions."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from keras_textdet.datasets import Photo, Region, check, read_dataset
from keras_textdet.datasets.entries import outline
from keras_textdet.errors import LabelError
from keras_textdet.geometry.polygons import rectangle, transform
from keras_textdet.media import decoding
from keras_textdet.media.headers import read_header

SIZE = (200, 100)
WORDS = [(rectangle(10, 20, 60, 40), "$5,000"), (rectangle(120, 50, 190, 80), "###")]


def save_photo(path, size=SIZE, orientation=1):
    exif = Image.Exif()
    exif[274] = orientation
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, (len(path.name), 0, 0)).save(path, exif=exif)


def flat(polygon, gap=","):
    return gap.join(f"{value:g}" for value in polygon.ravel())


def bounds(polygon, gap):
    return flat(np.array([polygon.min(0), polygon.max(0)]), gap)


def as_coco(words, size):
    annotations = [
        {"image_id": 7, "segmentation": [p.ravel().tolist()], "iscrowd": text == "###"}
        for p, text in words
    ]
    image = {"id": 7, "file_name": "a.JPG", "width": size[0], "height": size[1]}
    return json.dumps({"images": [image], "annotations": annotations})


def as_coco_text(words, size):
    legibility = {True: "illegible", False: "legible"}
    annotations = {
        n: {"image_id": 7, "mask": p.ravel().tolist(), "legibility": legibility[text == "###"]}
        for n, (p, text) in enumerate(words)
    }
    image = {"id": 7, "file_name": "a.JPG", "width": size[0], "height": size[1], "set": "val"}
    return json.dumps({"cats": {}, "anns": annotations, "imgs": {"7": image}})


def as_mmocr(words, size):
    instances = [{"polygon": p.ravel().tolist(), "ignore": text == "###"} for p, text in words]
    photo = {"instances": instances, "img_path": "imgs/a.JPG", "width": size[0], "height": size[1]}
    return json.dumps({"metainfo": {}, "data_list": [photo]})


def as_labelme(words, size):
    shapes = [{"label": text, "points": p.tolist(), "shape_type": "polygon"} for p, text in words]
    sides = {"imageWidth": size[0], "imageHeight": size[1]}
    return json.dumps({"shapes": shapes, "imagePath": "..\\old\\a.JPG", **sides}, indent=2)


def as_paddle(words, size=None, name="photos/a.JPG"):
    boxes = [{"transcription": text, "points": p.tolist()} for p, text in words]
    return f"{name}\t{json.dumps(boxes)}\n"


def rows(row):
    return lambda words, size: "".join(row(p, text, size) + "\n" for p, text in words)


as_icdar = rows(lambda p, text, _: f"{flat(p)},{text}")
as_yolo = rows(lambda p, _, size: "0 " + flat(p / size, " "))
FORMATS = {
    "icdar2015": ("gt/gt_a.txt", as_icdar),
    "sroie": ("bbox/a.csv", as_icdar),
    "spreadsheet": ("gt_a.txt", rows(lambda p, text, _: '"' + flat(p, '","') + f'","{text}"')),
    "icdar2013 training": ("gt_a.txt", rows(lambda p, text, _: f'{bounds(p, " ")} "{text}"')),
    "icdar2013 test": ("gt_a.txt", rows(lambda p, text, _: f'{bounds(p, ", ")}, "{text}"')),
    "mlt2017": ("gt_a.txt", rows(lambda p, text, _: f"{flat(p)},Latin,{text}")),
    "mlt2019": ("a.TXT", rows(lambda p, text, _: f"{flat(p)},Latin,{text}")),
    "total-text": ("a.jpg.txt", rows(lambda p, text, _: f'{flat(p)},"{text}"')),
    "tabs in total-text": ("a.jpg.txt", rows(lambda p, text, _: flat(p, "\t") + f"\t{text}\t")),
    "icdar2013, sheet": ("gt_a.csv", rows(lambda p, text, _: f'{bounds(p, ";")};" ""{text}"""')),
    "cvat": ("gt_a.txt", rows(lambda p, text, _: f'{bounds(p, ".0 ")}.0 "{text}"')),
    "yolo": ("labels/a.txt", as_yolo),
    "ppocrlabel": ("Label.txt", as_paddle),
    "paddleocr": ("gt_list.txt", as_paddle),
    "labelme": ("a.json", as_labelme),
    "coco": ("annotations/instances.json", as_coco),
    "coco-text": ("cocotext.v2.json", as_coco_text),
    "mmocr": ("textdet.json", as_mmocr),
}
every_format = pytest.mark.parametrize("form", FORMATS)


def label(folder, form, words=WORDS, size=SIZE, resave=str):
    name, as_text = FORMATS[form]
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(resave(as_text(words, size)).encode())
    return folder / name


def assert_words(photo, expected=WORDS):
    polygons = [region.polygon for region in photo.regions]
    np.testing.assert_allclose(polygons, [polygon for polygon, _ in expected], atol=0.01)


@pytest.fixture
def folder(tmp_path):
    save_photo(tmp_path / "a.JPG")
    return tmp_path


@every_format
@pytest.mark.parametrize("resave", [str, lambda text: "\ufeff\n" + text.replace("\n", " \r\n\r\n")])
def test_each_format_is_recognised(folder, form, resave, monkeypatch):
    monkeypatch.delattr(decoding, "decode")
    (folder / "README.txt").write_text("Our photos")
    (folder / "settings.json").write_text("{/* not labels */}")
    backwards = [(np.roll(polygon[::-1], 2, 0), text) for polygon, text in WORDS]
    label_file = label(folder, form, backwards, resave=resave)
    for source in (folder, label_file)[: 1 if form in ("icdar2015", "sroie") else 2]:
        dataset = read_dataset(source)
        (photo,) = dataset
        assert_words(photo)
        assert (photo.path, dataset.remarks) == (folder / "a.JPG", ())
        assert [region.ignored for region in photo.regions] == [False, form != "yolo"]
        assert photo.regions[0].text == "$5,000" or form in ("yolo", "coco", "coco-text", "mmocr")
        assert photo.regions[0].script == ("Latin" if "mlt" in form else "")
    assert read_dataset(folder, "line").unit == ("word" if form.endswith("-text") else "line")


@every_format
def test_a_photo_with_no_text(folder, form):
    label(folder, form, [])
    assert [photo.regions for photo in read_dataset(folder)] == [()]


@every_format
def test_a_cut_off_file_is_named(folder, form):
    def cut(text):
        return text[:-9] if "{" in text else text + text[:4]

    name = label(folder, form, resave=cut).name
    with pytest.raises(LabelError, match=rf"{name}(, line \d|: not valid JSON near)"):
        read_dataset(folder)


@every_format
def test_boxes_that_cannot_be_found_become_dont_care_with_a_remark(folder, form):
    boxes = [rectangle(150, 5, 230, 25), rectangle(5, 5, 50, 5), rectangle(210, 5, 250, 25)]
    name = label(folder, form, [(polygon, "word") for polygon in boxes]).name
    dataset = read_dataset(folder)
    assert [region.ignored for region in dataset.photos[0].regions] == [False, True, True]
    flat_box, outside, past_the_edge = check(dataset).problems
    assert "no area" in flat_box
    assert "outside the 200x100 photo" in outside
    assert name in past_the_edge
    assert "30 pixels past the edge" in past_the_edge


@given(st.integers(3, 12), st.integers(0, 11), st.booleans(), st.booleans(), st.floats(0, 7))
def test_winding_and_first_corner_make_no_difference(count, first, backwards, closed, turn):
    angles = turn + np.linspace(0, 2 * np.pi, count, endpoint=False)
    clean = np.stack([90 * np.cos(angles), 30 * np.sin(angles)], 1).round()
    saved = np.roll(clean[::-1] if backwards else clean, first, 0).tolist()
    assert outline(saved + saved[:1] * (closed and count > 3)).tolist() == outline(clean).tolist()


@every_format
def test_labels_that_fit_either_frame_are_in_their_formats_own(tmp_path, form):
    turned = form in ("yolo", "ppocrlabel", "paddleocr", "labelme", "coco")
    save_photo(tmp_path / "a.JPG", orientation=3)
    label(tmp_path, form)
    assert read_dataset(tmp_path).photos[0].turned == turned


@pytest.mark.parametrize("form", [form for form in FORMATS if form != "yolo"])
@pytest.mark.parametrize("stored_size", [SIZE, SIZE[::-1]])
def test_labels_that_fit_one_frame_are_in_that_one(tmp_path, form, stored_size):
    save_photo(tmp_path / "a.JPG", stored_size, orientation=6)
    label(tmp_path, form)
    (photo,) = read_dataset(tmp_path)
    assert photo.pixels().shape == (100, 200, 3)
    assert_words(photo)


def test_photos_that_show_the_frame_speak_for_those_that_do_not(tmp_path):
    for name, words in (("a", WORDS), ("b", WORDS[:1])):
        save_photo(tmp_path / f"{name}.jpg", SIZE[::-1], orientation=8)
        (tmp_path / f"gt_{name}.txt").write_text(as_icdar(words, SIZE))
    dataset = read_dataset(tmp_path)
    assert [photo.turned for photo in dataset] == [True, True]
    assert "gt_b.txt: read as labels of b.jpg as EXIF rotates it" in dataset.remarks[1]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_labels_stay_on_their_ink_when_a_photo_is_rotated_and_shrunk(tmp_path, orientation, suffix):
    image, path = Image.new("RGB", (803, 401)), tmp_path / f"a.{suffix}"
    image.paste("white", (40, 80, 240, 160))
    exif = image.getexif()
    exif[274] = orientation
    image.save(path, exif=exif)
    with path.open("rb") as file:
        shown = np.asarray(ImageOps.exif_transpose(Image.open(file)))
    assert read_header(path).size(turned=True) == shown.shape[1::-1]

    def ink(pixels):
        rows, columns = np.nonzero(pixels[..., 1] > 127)
        return rectangle(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)

    stored = ink(Photo(path, ()).pixels())
    np.testing.assert_allclose(outline(transform(stored, read_header(path).turning())), ink(shown))
    for turned, polygon in ((False, stored), (True, ink(shown))):
        pixels, (region,) = Photo(path, (Region(polygon, script="Latin"),), turned).shrunk(150)
        assert (max(pixels.shape), region.script) == (150, "Latin")
        np.testing.assert_allclose(region.polygon, ink(pixels), atol=1)


def test_a_png_may_give_its_orientation_after_its_pixels(tmp_path):
    save_photo(path := tmp_path / "a.png", orientation=6)
    content = path.read_bytes()
    exif, pixels, end = (content.index(chunk) - 4 for chunk in (b"eXIf", b"IDAT", b"IEND"))
    path.write_bytes(content[:exif] + content[pixels:end] + content[exif:pixels] + content[end:])
    assert read_header(path).orientation == 6


def test_photos_resized_since_they_were_labelled(folder):
    label(folder, "labelme", [(2 * polygon, text) for polygon, text in WORDS], (400, 200))
    dataset = read_dataset(folder)
    assert_words(dataset.photos[0])
    assert "labelled at 400x200" in dataset.remarks[0]
    label(folder, "labelme", size=(200, 200))
    with pytest.raises(LabelError, match=r"a\.json: labelled at 200x200, but .* is 200x100"):
        read_dataset(folder)


def test_a_word_that_names_a_script_is_still_a_word(folder):
    label(folder, "icdar2015", [(WORDS[0][0], "Korean,BBQ"), *WORDS])
    assert read_dataset(folder).photos[0].regions[0].text == "Korean,BBQ"


def test_icdar_2003_slants_italics_and_skips_absent_photos(folder):
    box = '<taggedRectangle x="10" y="20" width="50" height="20" offset="8"><tag>café</tag>'
    images = "".join(
        f'<image><imageName>{name}</imageName><resolution x="200" y="100"/>'
        f"<taggedRectangles>{box}</taggedRectangle></taggedRectangles></image>"
        for name in ("day/a.JPG", "day/absent.JPG")
    )
    document = f'<?xml version="1.0" encoding="ISO-8859-1"?><tagset>{images}</tagset>'
    (folder / "words.xml").write_text(document, "latin-1")
    (folder / "locations.xml").write_text(document.replace("café", ""))
    dataset = read_dataset(folder)
    ((word,),) = (photo.regions for photo in dataset)
    assert (word.text, word.polygon.tolist()) == ("café", [[14, 20], [64, 20], [56, 40], [6, 40]])
    assert dataset.remarks == (f"{folder}/words.xml, day/absent.JPG: skipped, as it has no photo",)


def test_ppocrlabel_lists_checked_photos_without_text_apart(folder):
    label(folder, "ppocrlabel")
    for name in ("checked.jpg", "unseen.jpg", "crop_img/a_crop_0.jpg"):
        save_photo(folder / name)
    (folder / "fileState.txt").write_text("D:\\photos\\a.JPG\t1\nD:\\photos\\checked.jpg\t1\n")
    dataset = read_dataset(folder)
    assert [(p.path.name, len(p.regions)) for p in dataset] == [("a.JPG", 2), ("checked.jpg", 0)]
    assert [remark.split(": ")[0] for remark in dataset.remarks] == [
        str(folder / name) for name in ("unseen.jpg", "crop_img")
    ]


def test_a_photo_is_never_taken_from_another_split(tmp_path):
    for split in ("train", "test"):
        save_photo(tmp_path / split / "images/a.jpg")
        (tmp_path / f"{split}.txt").write_text(as_paddle(WORDS, name=f"ch4_{split}_images/a.jpg"))
    assert read_dataset(tmp_path / "test.txt").photos[0].path == tmp_path / "test/images/a.jpg"
    with pytest.raises(LabelError, match="more than one set"):
        read_dataset(tmp_path)
    shutil.rmtree(tmp_path / "test")
    assert not read_dataset(tmp_path / "test.txt").photos[0].path.exists()


def test_yolo_splits_backgrounds_and_level_boxes(tmp_path):
    for split in ("train", "val"):
        save_photo(tmp_path / f"images/{split}/a.jpg")
        save_photo(tmp_path / f"images/{split}/bare.jpg")
        (tmp_path / "labels" / split).mkdir(parents=True)
        (tmp_path / f"labels/{split}/a.txt").write_text("3 0.175 0.3 0.25 0.2")
        (tmp_path / f"labels/{split}/classes.txt").write_text("text")
    for source in ("images/val", "labels/val"):
        word, bare = read_dataset(tmp_path / source)
        assert_words(word, WORDS[:1])
        assert (bare.path, bare.regions) == (tmp_path / "images/val/bare.jpg", ())
    with pytest.raises(LabelError, match="more than one set"):
        read_dataset(tmp_path)


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ({"segmentation": []}, (10, 20, 60, 40)),
        ({"segmentation": {"counts": "abc", "size": [100, 200]}}, (10, 20, 60, 40)),
        ({"segmentation": [[10, 20, 20, 20, 10, 40], [60, 20, 60, 40, 50, 40]]}, (10, 20, 60, 40)),
        ({"attributes": {"rotation": 90}}, (25, 5, 45, 55)),
        ({"attributes": {"rotation": "90"}}, (25, 5, 45, 55)),
        (
            {"segmentation": {"counts": [1025, *[10, 90] * 40], "size": [100, 200]}},
            (10, 25, 50, 35),
        ),
    ],
)
def test_coco_shapes(folder, shape, expected):
    document = json.loads(as_coco([], SIZE))
    document["annotations"] = [{"image_id": 7, "bbox": [10, 20, 50, 20], **shape}]
    (folder / "coco.json").write_text(json.dumps(document))
    assert_words(read_dataset(folder).photos[0], [(rectangle(*expected), "")])


@pytest.mark.parametrize(
    ("added", "ignored"),
    [
        ({}, True),
        ({"attributes": {"occluded": False}}, False),
        ({"attributes": {"ignore": 1}}, True),
    ],
)
def test_a_mask_is_a_crowd_unless_cvat_wrote_it(folder, added, ignored):
    document = json.loads(as_coco(WORDS[1:], SIZE))
    mask = {"counts": [1025, *[10, 90] * 40], "size": [100, 200]}
    document["annotations"][0] |= {"segmentation": mask, **added}
    (folder / "coco.json").write_text(json.dumps(document))
    assert read_dataset(folder).photos[0].regions[0].ignored == ignored


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("false", "true"), (" False", "TRUE")])
@pytest.mark.parametrize("form", ["coco", "mmocr", "ppocrlabel"])
def test_flags_saved_as_text(folder, form, no, yes):
    def as_text(text):
        text = text.replace('"$5,000"', '"a", "difficult": false')
        text = text.replace('"###"', '"b", "difficult": true')
        return text.replace("false", f'"{no}"').replace(": true", f': "{yes}"')

    label(folder, form, resave=as_text)
    assert [region.ignored for region in read_dataset(folder).photos[0].regions] == [False, True]


def test_rctw_flags_difficult_lines(folder):
    words = [(WORDS[0][0], '0,"1,000元"'), (WORDS[1][0], '1,"路"')]
    label(folder, "mlt2019", [], resave=lambda _: as_icdar(words, SIZE))
    dataset = read_dataset(folder)
    found = [(region.text, region.ignored) for region in dataset.photos[0].regions]
    assert (dataset.unit, found) == ("line", [("1,000元", False), ("路", True)])


def test_textocr_has_polygons_and_a_full_stop_for_illegible_text(tmp_path):
    save_photo(tmp_path / "train_val_images/train_images/a.jpg")
    points = [10, 20, 35, 10, 60, 20, 35, 40]
    word = {"image_id": "a", "bbox": [10, 10, 50, 30], "points": points}
    words = {text: word | {"utf8_string": text} for text in ("OPEN", ".")}
    photo = {"id": "a", "width": 200, "height": 100, "set": "val", "file_name": "train/a.jpg"}
    path = tmp_path / "TextOCR_0.1_val.json"
    path.write_text(json.dumps({"imgs": {"a": photo}, "anns": words, "imgToAnns": {}}))
    (photo,) = read_dataset(path)
    found = [(region.polygon.ravel().tolist(), region.ignored) for region in photo.regions]
    assert (photo.path.exists(), found) == (True, [(points, False), (points, True)])


def test_accents_as_macos_stores_them(tmp_path):
    save_photo(tmp_path / "caf\u00e9.jpg")
    row = as_paddle([(WORDS[0][0], "cafe\u0301")], name="cafe\u0301.jpg")
    (tmp_path / "Label.txt").write_text(row, "utf-8")
    assert read_dataset(tmp_path).photos[0].regions[0].text == "caf\u00e9"


@pytest.mark.parametrize(("name", "photo"), [("cocotext.json", "b"), ("cocotext_val.json", "a")])
def test_coco_text_is_read_a_split_at_a_time(tmp_path, name, photo):
    document = json.loads(as_coco_text(WORDS, SIZE))
    document["imgs"]["8"] = {"id": 8, "file_name": "b.jpg", "set": "train"}
    (tmp_path / name).write_text(json.dumps(document))
    dataset = read_dataset(tmp_path / name)
    assert ([p.path.stem for p in dataset], len(dataset.remarks)) == ([photo], 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("Label.txt", as_paddle(WORDS) * 2, "line 2: .* already labelled by .*line 1"),
        ("Label.txt", 'a.JPG\t[{"transcription": ""}]', "line 1: 'points' is missing"),
        ("Label.txt", 'a.JPG\t[{"points": [[1, 2], [3]]}]', "line 1: .* pairs of numbers"),
        ("Label.txt", 'a.JPG\t[{"points": [[1, NaN]]}]', "line 1: .* pairs of numbers"),
        ("Label.txt", as_paddle(WORDS, name="b.jpg"), "cannot find its photo"),
        ("gt_a.txt", "10,20,60,20,n/a,40,10,40,word", "line 1: expected eight numbers"),
        ("gt_a.txt", '50 20 30 10 "width"', "line 1: .* ends before it starts"),
        ("a.txt", "0 10 20 60 20 60 40 10 40", "line 1: expected"),
        ("a.txt", "0 .5 .5 .1 .1\n0 .5 .5 .1 .1\n0 50 50 10 10", "line 3: expected shares"),
        ("a.txt", "0 200 70 200 40", "line 1: .* YOLO takes no pixels"),
        ("a.txt", "0.1,0.2,0.6,0.2,0.6,0.4,0.1,0.4,word", "corners are shares"),
        ("gt_a.txt", '0.1 0.2 0.6 0.4 "word"', "corners are shares"),
        ("gt_a.txt", "0,10,20,60,20,60,40,10,40,word", "line 1: nine numbers before the text"),
        ("poly_gt_a.txt", "x: [[1 2]], y: [[1]], ornt: [], transcriptions: []", "x has 2 numbers"),
        ("words.xml", "<tagset><image>", "not valid XML"),
        ("c.json", as_coco(WORDS, SIZE).replace("200", "Infinity"), "image 7: the width must be"),
        ("c.json", as_coco(WORDS, SIZE).replace("60.0", "Infinity"), "annotation 1: .* in pixels"),
        ("c.json", as_coco(WORDS, SIZE).replace("true", '"maybe"'), "'iscrowd' must be true or"),
        ("c.json", as_coco_text(WORDS, SIZE).replace("illegible", "no"), "must be legible or"),
        ("a.json", '{"shapes": [3]}', "shape 1: not laid out"),
        ("c.json", as_coco(WORDS, SIZE).replace('"id": 7', '"id": 8'), "no image has the id 7"),
    ],
)
def test_a_fault_is_named(folder, name, content, cause):
    (folder / name).write_text(content)
    with pytest.raises(LabelError, match=f"{name}.*{cause}"):
        read_dataset(folder)


def test_two_formats_are_refused_but_detections_give_way(folder):
    (folder / "res_a.txt").write_text("1,1,9,1,9,9,1,9")
    (folder / "Label.txt").touch()
    label(folder, "labelme")
    assert_words(read_dataset(folder).photos[0])
    label(folder, "coco")
    with pytest.raises(LabelError, match="more than one format"):
        read_dataset(folder)


def test_check_sums_up_and_names_each_problem(tmp_path):
    crossed = (WORDS[0][0][[0, 1, 3, 2]] + 50, "crossed")
    for name, words in (("a", WORDS), ("bb", [*WORDS, WORDS[0], crossed]), ("c", []), ("ddd", [])):
        save_photo(tmp_path / f"{name}.jpg")
        (tmp_path / f"gt_{name}.txt").write_text(as_icdar(words, SIZE))
    (tmp_path / "ddd.jpg").write_bytes((tmp_path / "ddd.jpg").read_bytes()[:-100])
    findings = check(read_dataset(tmp_path))
    assert "4 photos, 2 of them with no text\n4 words and 2 don't-care" in findings.summary
    assert "median 20" in findings.summary
    *problems, damage = (line.replace(f"{tmp_path}/", "") for line in findings.problems)
    assert problems == [
        "gt_bb.txt, line 4: the outline crosses itself, so its convex hull is used",
        "gt_bb.txt, line 3: the box repeats that of gt_bb.txt, line 1",
        "c.jpg: a copy of a.jpg",
    ]
    assert damage.startswith("ddd.jpg: damaged picture")


@pytest.mark.parametrize("copy", ["coco", "mmocr", "paddleocr/test_icdar2015_label.txt"])
def test_the_real_copies_of_one_set_read_the_same(data, copy):
    def boxes(source):
        return {
            photo.path.name: [(r.polygon.tolist(), r.ignored) for r in photo.regions]
            for photo in read_dataset(source)
        }

    assert boxes(data / "formats" / copy) == boxes(data / "icdar2015/test")


def test_the_tools_own_samples(data, tmp_path):
    word = read_dataset(data / "formats/icdar2013").photos[0].regions[0]
    assert (word.text, word.polygon[2].tolist()) == ("Footpath", [411, 181])
    assert sum(len(p.regions) for p in read_dataset(data / "formats/paddleocr/Label.txt")) == 19
    shapes = read_dataset(data / "formats/labelme").photos[0].regions
    assert [round(r.height) for r in shapes if not r.ignored] == [100, 101, 102, 86, 99]
    shutil.copytree(data / "formats/yolo_obb/labels", tmp_path / "labels")
    save_photo(tmp_path / "images/train/1.jpg", (1500, 1000))
    assert [round(r.height) for r in read_dataset(tmp_path).photos[0].regions] == [300, 200]
