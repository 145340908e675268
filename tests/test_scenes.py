from dataclasses import replace
from random import Random

import cv2
import numpy as np
import pytest
import shapely
from pictures import records, textdet

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset
from keras_textdet.errors import OutputError, PictureError
from keras_textdet.geometry.polygons import side_lengths, to_shapes
from keras_textdet.media import degradations
from keras_textdet.synthetic import (
    KINDS,
    Fonts,
    Scene,
    SceneGenerator,
    unlabelled_photos,
    write_scenes,
)
from keras_textdet.synthetic.bending import bent
from keras_textdet.synthetic.kinds import Document
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.synthetic.text import LATIN, SCRIPTS, expand, set_line, set_upright
from keras_textdet.synthetic.text.fonts import SIGNS

BY_NAME = {script.name: script for script in SCRIPTS}
WITH_TEXT = [kind for kind in KINDS if kind != "textless"]
WHITE, MAGENTA = (255, 255, 255), (255, 0, 255)


@pytest.fixture(scope="module")
def fonts():
    return Fonts()


@pytest.fixture
def scenes_of(fonts, monkeypatch):
    """Scenes whose layout does not depend on what has been painted so far."""
    monkeypatch.setattr(Scene, "_readable", lambda *arguments: True)
    monkeypatch.setattr(Scene, "colour_at", lambda *arguments: (128, 128, 128))
    generator = SceneGenerator((448, 384), fonts=fonts, bent_share=0.3)
    return lambda kind: [generator.compose(Random(f"{kind}{seed}"), kind) for seed in range(3)]


def style_for(fonts, name):
    if BY_NAME[name] not in fonts.families:
        pytest.skip(fonts.advice() or f"no {name} font for training")
    return fonts.style(Random(0), 40, (0, 0, 0), "text", [BY_NAME[name]])


def shapes_of(regions):
    return to_shapes([region.polygon for region in regions])


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def written(line):
    sheet = Sheet(900, 400, WHITE)
    assert sheet.write(line, 20, 60)
    return sheet


def test_the_same_seed_gives_the_same_folder_and_eval_reads_it(fonts, tmp_path):
    options = "--count", 4, "--size", "640x480", "--kind", "page", "--kind", "curved"
    textdet("synth", "--out", tmp_path / "a", "--seed", 1, *options)
    generator = SceneGenerator((640, 480), fonts=fonts, kinds={"page": 1, "curved": 1})
    for name, seed in (("b", 1), ("c", 2)):
        write_scenes((generator(seed, index) for index in range(4)), tmp_path / name)
    assert len(contents(tmp_path / "a")) == 12
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    (words,) = records(textdet("eval", tmp_path / "a", "--json"))
    (lines,) = records(textdet("eval", tmp_path / "a", "--json", "--lines"))
    assert words["labels"] > lines["labels"]
    assert min(words["f"], lines["f"]) > 0.3
    with pytest.raises(OutputError, match="not empty"):
        write_scenes([], tmp_path / "a")
    assert "receipt" in textdet("synth", "--out", tmp_path, "--count", 1, "--kind", "bill").stderr


@pytest.mark.parametrize("kind", WITH_TEXT)
def test_labels_hold_the_ink_and_are_tight_on_it(scenes_of, monkeypatch, kind):
    """The ink is whatever changes when the same scene is made with the painting left out."""
    scenes = scenes_of(kind)
    monkeypatch.setattr(Sheet, "_paint_line", lambda *arguments: None)
    fills = []
    for scene, blank in zip(scenes, scenes_of(kind), strict=True):
        rows, columns = np.nonzero(cv2.absdiff(scene.pixels, blank.pixels).max(2) > 12)
        ink = shapely.points(columns + 0.5, rows + 0.5)
        shapes = shapes_of(scene.labels["word"])
        label, point = shapely.STRtree(ink).query(shapes, "intersects")
        assert len(set(point)) >= 0.995 * len(ink)
        for index in set(label):
            hull = shapely.multipoints(ink[point[label == index]]).oriented_envelope
            fills.append(hull.area / shapes[index].area)
    assert np.median(fills) > 0.45


@pytest.mark.parametrize("kind", WITH_TEXT)
def test_labels_start_at_the_top_of_their_first_letter(scenes_of, monkeypatch, kind):
    def paint_the_first_corner(sheet, line, x, y, *effects):
        sheet.box((x, y, x + line.width, y + line.height), (0, 255, 0))
        left = x + line.upright * line.width / 2
        sheet.box((left, y, left + line.width / 2, y + line.height / 2), MAGENTA)

    monkeypatch.setattr(Sheet, "_paint_line", paint_the_first_corner)
    checked = 0
    for scene in scenes_of(kind):
        for region in scene.labels["word"] + scene.labels["line"]:
            assert region.directed
            assert shapely.is_ccw(shapely.LinearRing(region.polygon))  # clockwise, as y runs down
        for line in scene.labels["line"]:
            if line.height > 10 and sum(map(str.isalnum, line.text)) > 1 and not line.ignored:
                first, second, *_, last_but_one, last = line.polygon
                top, bottom = 0.7 * first + 0.3 * second, 0.7 * last + 0.3 * last_but_one
                x, y = (0.68 * top + 0.32 * bottom).astype(int)
                assert scene.pixels[y, x, 0] > scene.pixels[y, x, 1], line.text
                checked += 1
    assert checked or kind == "characters"


@pytest.mark.parametrize("kind", WITH_TEXT)
def test_every_word_lies_in_exactly_one_line(scenes_of, kind):
    for scene in scenes_of(kind):
        words = [word for word in scene.labels["word"] if not word.ignored]
        shapes, lines = shapes_of(words)[:, None], shapes_of(scene.labels["line"])
        shares = shapely.area(shapely.intersection(shapes, lines)) / shapely.area(shapes)
        for word, share in zip(words, shares, strict=True):
            assert share.max() > 0.9
            assert (share > 0.5).sum() == 1
            assert word.text in scene.labels["line"][share.argmax()].text.split(" ")


def test_signs_stay_in_their_word_and_thin_marks_take_the_height_of_their_line(fonts):
    sheet = written(set_line("-40 (12%) - $5,000 . 1", style_for(fonts, "Latin")))
    assert [word.text for word in sheet.words] == ["-40", "(12%)", "-", "$5,000", ".", "1"]
    widths, heights = side_lengths(np.array([word.polygon for word in sheet.words])).T
    assert heights[2] == heights[4] == side_lengths(sheet.lines[0].polygon)[1]
    assert widths.min() >= 12


def test_a_line_is_not_written_close_beside_another(fonts):
    line = set_line("Total", style_for(fonts, "Latin"))
    sheet = written(line)
    assert not sheet.write(line, 20 + line.width + 20, 60)
    assert sheet.write(line, 20 + line.width + 20, 60, fenced=True)


def test_an_upright_column_starts_at_its_top_right_and_a_lone_character_does_not(fonts):
    style = style_for(fonts, "Japanese")
    column, lone = (written(set_upright(text, style)).lines[0].polygon for text in ("日本語", "日"))
    assert column[0].tolist() == [column[:, 0].max(), column[:, 1].min()]
    assert column[1, 1] - column[0, 1] > 100
    assert lone[0].tolist() == lone.min(0).tolist()


@pytest.mark.parametrize("radians", [2, -2])
def test_a_bent_sign_is_an_arch_or_a_bowl_of_the_same_area(fonts, radians):
    sheet = Sheet(600, 80, WHITE)
    sheet.put("Round the bend and back", style_for(fonts, "Latin"), 20, 55)
    arc = bent(sheet, radians)
    opaque = np.asarray(arc.image)[..., 3] > 127
    assert opaque.sum() == pytest.approx(600 * 80, rel=0.02)
    assert opaque[5 if radians > 0 else -5, arc.width // 2]
    top, bottom = np.split(arc.lines[0].polygon, 2)
    assert len(top) > 4
    assert (np.diff(top[:, 0]) > 0).all()
    assert (np.diff(bottom[:, 0]) < 0).all()


def test_faint_edges_of_bare_ink_blend_with_what_is_behind():
    sheet, scene = Sheet(4, 4, None), Scene(np.full((4, 4, 3), 100, np.uint8))
    sheet.paint(np.full((4, 4), 51, np.uint8), 0, 0, (200, 200, 200))
    scene.lay(sheet, np.eye(3))
    assert (scene.pixels == 120).all()


def test_scenes_span_sizes_angles_and_lengths(fonts):
    generator = SceneGenerator((640, 480), fonts=fonts, kinds={"street": 5, "long_strings": 1})
    scenes = [generator.compose(Random(seed)) for seed in range(70)]
    quads = np.array([r.polygon for s in scenes for r in s.labels["word"] if not r.ignored])
    widths, heights = side_lengths(quads).T
    tops = quads[:, 1] - quads[:, 0]
    assert heights.min() < 12
    assert np.minimum(widths, heights).max() > 150
    assert (widths / heights).max() > 40
    assert np.histogram(np.arctan2(tops[:, 1], tops[:, 0]), 8, (-np.pi, np.pi))[0].all()


def test_kinds_are_chosen_by_name_or_by_the_share_of_documents(fonts):
    generator = SceneGenerator((128, 128), fonts=fonts)
    assert generator(0, 0, "receipt").kind == "receipt"
    assert generator(0, 0, "textless").labels == {"word": [], "line": []}
    for share in (0, 1):
        kinds = {replace(generator, document_share=share)(0, index).kind for index in range(12)}
        assert len(kinds) > 3
        assert {isinstance(KINDS[kind], Document) for kind in kinds} == {bool(share)}
    with pytest.raises(ValueError, match=r"receipt.*received 'bill'"):
        generator(0, 0, "bill")


def test_in_many_word_lists_more_letters_hang_than_rise(fonts):
    generator, leanings = SceneGenerator((320, 320), fonts=fonts), []
    for index in range(30):
        text = "".join(word.text for word in generator(0, index, "word_list").labels["word"])
        leanings.append(sum(map(text.count, "gjpqy")) - sum(map(text.count, "bdfhklt")))
    assert 0.25 < np.mean(np.array(leanings) > 0) < 0.75


def test_a_backgrounds_own_text_stays_labelled_and_uncovered(fonts, labelled_folder, monkeypatch):
    monkeypatch.setattr("keras_textdet.synthetic.generator.PHOTO_SHARE", 1)
    generator = SceneGenerator((480, 320), 0, fonts, [read_dataset(labelled_folder)])
    for seed in range(10):
        scene = generator.compose(Random(seed), "street")
        own = [region for region in scene.labels["word"] if not region.directed]
        added = [region for region in scene.labels["word"] if region.directed]
        assert len(own) >= 3
        assert not shapely.intersects(shapes_of(own)[:, None], shapes_of(added)).any()
        assert all(region.ignored for region in scene.labels["line"] if not region.directed)


def test_text_in_unlabelled_photos_is_dont_care(fonts, tmp_path):
    detector = Detector(threads=1)
    with pytest.raises(PictureError, match="no pictures"):
        unlabelled_photos(tmp_path, detector)
    sheet = written(set_line("Corner Bakery", style_for(fonts, "Latin")))
    sheet.image.save(tmp_path / "shop.png")
    (photo,) = unlabelled_photos(tmp_path, detector)
    assert all(region.ignored for region in photo.regions)
    assert shapely.union_all(shapes_of(photo.regions)).covers(shapes_of(sheet.words)).all()


@pytest.mark.parametrize(("reading", "is_kept"), [("Bakery", True), ("", False), ("m", False)])
def test_boxes_in_which_no_word_is_read_are_false_alarms(fonts, tmp_path, reading, is_kept):
    written(set_line("Corner Bakery", style_for(fonts, "Latin"))).image.save(tmp_path / "shop.png")
    (photo,) = unlabelled_photos(
        tmp_path, Detector(threads=1), lambda crops: [reading] * len(crops)
    )
    assert bool(photo.regions) == is_kept


@pytest.mark.parametrize("size", [(128, 128), (128, 500), (500, 128)])
def test_with_no_fonts_every_kind_is_drawn_in_latin_at_any_size(size):
    fonts = Fonts(folders=[])
    assert list(fonts.families) == [LATIN]
    assert "fonts-noto-cjk fonts-noto-core" in fonts.advice()
    scenes = [SceneGenerator(size, fonts=fonts)(0, 0, kind) for kind in KINDS]
    assert {scene.pixels.shape for scene in scenes} == {(size[1], size[0], 3)}
    assert sum(bool(scene.labels["word"]) for scene in scenes) >= len(KINDS) - 3


def test_held_out_fonts_are_not_trained_on(fonts):
    def paths(fonts):
        return {
            face.path for groups in fonts.families.values() for faces in groups for face in faces
        }

    assert paths(fonts).isdisjoint(paths(Fonts(held_out=True)) - {None})


@pytest.mark.parametrize("script", SCRIPTS, ids=BY_NAME)
def test_words_use_only_characters_that_their_fonts_are_checked_for(script):
    text = "".join(script.lexicon) + script.stops.strip() + script.tallest
    assert set(text + text.upper()) <= set(script.characters) | SIGNS


def test_patterns_leave_no_name_unexpanded_and_use_only_known_signs():
    rng = Random(0)
    for name in ("value", "aside", "long", "equation", "batch", "reading", "total", "field"):
        text = "".join(expand(f"{{{name}}}", rng) for _ in range(200))
        assert set(text) <= (SIGNS | set(" ⁿ⁻¹₀₁₂ᵢₙ")) - set("{}")


def test_arabic_joins_up_and_runs_from_the_right(fonts):
    style = style_for(fonts, "Arabic")
    first, second = set_line("سلم لعل", style).words
    assert cv2.connectedComponents(set_line("سلم", style).mask())[0] - 1 == 1
    assert first.box[0] > second.box[2]


def test_devanagari_forms_conjuncts(fonts):
    style = style_for(fonts, "Devanagari")
    assert set_line("क्ष", style).width < 0.8 * set_line("कष", style).width


@pytest.mark.parametrize(("device", "pieces"), [("segments", 7), ("dots", 10)])
def test_devices_draw_an_eight_in_separate_pieces(fonts, device, pieces):
    mask = set_line("8", replace(style_for(fonts, "Latin"), size=90, device=device)).mask()
    assert cv2.connectedComponents((mask > 127).view(np.uint8))[0] - 1 >= pieces


@pytest.mark.parametrize("name", ["scan", "fax", "photograph_paper", "screenshot"])
def test_print_survives_its_capture_and_stays_in_place(fonts, name):
    pixels = np.asarray(written(set_line("Total 4.80", style_for(fonts, "Latin"))).image)[..., :3]
    for seed in range(3):
        captured = getattr(degradations, name)(pixels.copy(), np.random.default_rng(seed))
        assert np.corrcoef(pixels[20:80, :220].ravel(), captured[20:80, :220].ravel())[0, 1] > 0.7
