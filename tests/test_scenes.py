from random import Random

import cv2
import numpy as np
import pytest
import shapely
from pictures import records, textdet

from keras_textdet.datasets import read_dataset
from keras_textdet.geometry.polygons import side_lengths, to_shapes
from keras_textdet.synthetic import signs
from keras_textdet.synthetic.bending import bent
from keras_textdet.synthetic.lettering import Style, set_line
from keras_textdet.synthetic.scripts import LATIN, SCRIPTS
from keras_textdet.synthetic.sheet import Sheet
from keras_textdet.training import Fonts, SceneGenerator

BY_NAME = {script.name: script for script in SCRIPTS}


@pytest.fixture(scope="module")
def fonts():
    return Fonts()


def style_for(fonts, name):
    if BY_NAME[name] not in fonts.families:
        pytest.skip(fonts.advice() or f"no {name} font for training")
    return Style(fonts.choose(Random(0), BY_NAME[name]), 40, (0, 0, 0))


def shapes_of(regions):
    return to_shapes([region.polygon for region in regions])


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_same_seed_gives_the_same_folder_and_eval_reads_it(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        textdet(
            "synth", "--out", tmp_path / name, "--count", 6, "--seed", seed, "--size", "640x480"
        )
    assert len(contents(tmp_path / "a")) == 18
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    (words,) = records(textdet("eval", tmp_path / "a", "--json"))
    (lines,) = records(textdet("eval", tmp_path / "a", "--json", "--lines"))
    assert words["labels"] > lines["labels"]
    assert min(words["f"], lines["f"]) > 0.5
    assert "not empty" in textdet("synth", "--out", tmp_path / "a", "--count", 1).stderr


@pytest.mark.parametrize(("unit", "bent_share"), [("word", 0), ("line", 0), ("word", 1)])
def test_labels_hold_the_ink_and_are_tight_on_it(fonts, monkeypatch, unit, bent_share):
    """The ink is whatever changes when the same scene is made with the painting left out."""
    generator = SceneGenerator((640, 480), fonts=fonts, bent_share=bent_share)
    scenes = [generator.compose(Random(seed)) for seed in range(30)]
    monkeypatch.setattr(Sheet, "_paint", lambda *arguments: None)
    monkeypatch.setattr("keras_textdet.synthetic.scene._readable", lambda *arguments: True)
    scenes = [(scene, generator.compose(Random(seed))) for seed, scene in enumerate(scenes)]
    inside, fills = [], []
    for scene, blank in scenes:
        if [r.text for r in scene.labels[unit]] != [r.text for r in blank.labels[unit]]:
            continue  # a sign was moved for being unreadable, so the two differ by more than ink
        rows, columns = np.nonzero(cv2.absdiff(scene.pixels, blank.pixels).max(2) > 12)
        ink, shapes = shapely.points(columns + 0.5, rows + 0.5), shapes_of(scene.labels[unit])
        label, point = shapely.STRtree(ink).query(shapes, "intersects")
        if len(ink):
            inside.append(len(set(point)) / len(ink))
        for index in set(label):
            hull = shapely.multipoints(ink[point[label == index]]).oriented_envelope
            fills.append(hull.area / shapes[index].area)
    assert len(inside) >= 12
    assert min(inside) > 0.98
    assert np.median(fills) > 0.7


@pytest.mark.parametrize("radians", [2, -2])
def test_a_bent_sign_is_an_arch_or_a_bowl_of_the_same_area(fonts, radians):
    sheet = Sheet(600, 80, (255, 255, 255))
    sheet.write(set_line(["Round", "the", "bend"] * 2, style_for(fonts, "Latin"), 560), 20, 55)
    arc = bent(sheet, radians)
    opaque = np.asarray(arc.image)[..., 3] > 127
    assert opaque.sum() == pytest.approx(600 * 80, rel=0.02)
    assert opaque[5 if radians > 0 else -5, arc.image.width // 2]
    lefts = [word.polygon[0, 0] for word in arc.words]
    assert lefts == sorted(lefts)
    assert all(shapely.is_ccw(shapely.LinearRing(word.polygon)) for word in arc.words)


def test_scenes_span_sizes_angles_and_emptiness(fonts):
    generator = SceneGenerator((640, 480), document_share=0, fonts=fonts)
    scenes = [generator.compose(Random(seed)) for seed in range(120)]
    quads = np.array([r.polygon for s in scenes for r in s.labels["line"] if not r.ignored])
    widths, heights = side_lengths(quads).T
    tops = quads[:, 1] - quads[:, 0]
    assert heights.min() < 12
    assert np.minimum(widths, heights).max() > 170
    assert (widths / heights).max() > 25
    assert np.histogram(np.arctan2(tops[:, 1], tops[:, 0]), 8, (-np.pi, np.pi))[0].all()
    assert any(not scene.labels["word"] for scene in scenes)


def test_a_backgrounds_own_text_stays_labelled_and_uncovered(fonts, labelled_folder, monkeypatch):
    monkeypatch.setattr("keras_textdet.synthetic.generator.PHOTO_SHARE", 1)
    generator = SceneGenerator((480, 320), 0, fonts, [read_dataset(labelled_folder)])
    for seed in range(10):
        scene = generator.compose(Random(seed))
        own = [region for region in scene.labels["word"] if region.text == "word"]
        added = [region for region in scene.labels["word"] if region.text != "word"]
        assert len(own) >= 3
        assert not shapely.intersects(shapes_of(own)[:, None], shapes_of(added)).any()
        assert all(region.ignored for region in scene.labels["line"] if region.text == "word")


def test_with_no_fonts_it_writes_latin_and_says_what_to_install():
    fonts = Fonts(folders=[])
    assert list(fonts.families) == [LATIN]
    assert "fonts-noto-cjk fonts-noto-core" in fonts.advice()
    assert SceneGenerator((320, 320), 1, fonts)(0, 0).labels["word"]


def test_held_out_fonts_are_not_trained_on(fonts):
    def paths(fonts):
        return {
            face.path for groups in fonts.families.values() for faces in groups for face in faces
        }

    assert paths(fonts).isdisjoint(paths(Fonts(held_out=True)) - {None})


@pytest.mark.parametrize("script", SCRIPTS, ids=BY_NAME)
def test_words_use_only_characters_that_their_fonts_have(script):
    rng = Random(0)
    for _ in range(500):
        word = script.word(rng)
        assert set(word + word.upper()) <= set(script.characters)


def test_arabic_joins_up_and_runs_from_the_right(fonts):
    first, second = set_line(["سلم", "لعل"], style_for(fonts, "Arabic")).words
    assert cv2.connectedComponents(np.asarray(first.mask))[0] - 1 == 1
    assert first.x > second.x == 0


def test_devanagari_forms_conjuncts(fonts):
    style = style_for(fonts, "Devanagari")
    assert set_line(["क्ष"], style).width < 0.8 * set_line(["कष"], style).width


@pytest.mark.parametrize("make", [signs.sign, signs.banner, signs.plate])
def test_a_line_label_holds_its_words(fonts, make):
    for seed in range(20):
        sheet = make(fonts, 24, 600, (128, 128, 128), Random(seed))
        assert " ".join(r.text for r in sheet.lines) == " ".join(r.text for r in sheet.words) != ""
        assert shapely.union_all(shapes_of(sheet.lines)).covers(
            shapely.union_all(shapes_of(sheet.words))
        )
