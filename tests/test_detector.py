import json
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shapely
from pictures import assert_same_boxes, ious, written
from PIL import Image

from keras_textdet import Detections, Detector
from keras_textdet.contract import Contract
from keras_textdet.errors import ModelError
from keras_textdet.geometry.polygons import rectangle, side_lengths
from keras_textdet.inference.passes import Pass
from keras_textdet.inference.scales import _combine
from keras_textdet.runtimes.tflite import CONTRACT_FILE
from keras_textdet.runtimes.tiling import run_tiled
from keras_textdet.zoo import CARDS


def test_words_are_found_in_reading_order(detector, sign):
    image, boxes = sign
    assert_same_boxes(detector(image).quads, boxes)


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2), (33, 47), (720, 1280)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_no_text_gives_an_empty_result(detector, shape, level):
    found = detector(np.full((*shape, 3), level, np.uint8))
    assert (found.quads.shape, found.scores.shape, len(found.lines())) == ((0, 4, 2), (0,), 0)


@pytest.mark.parametrize("zoom", [0.4, 2.5, 8.5])
def test_boxes_are_in_the_pictures_own_pixels(detector, sign, zoom):
    image, boxes = sign
    resized = image.resize((round(480 * zoom), round(320 * zoom)), Image.Resampling.BICUBIC)
    assert_same_boxes(detector(resized).quads, boxes * zoom, 0.5)


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_turned_picture_gives_the_same_words(detector, sign, quarter_turns):
    pixels, boxes = np.array(sign[0]), sign[1]
    for _ in range(quarter_turns):
        boxes = np.stack([boxes[..., 1], pixels.shape[1] - boxes[..., 0]], -1)
        pixels = np.rot90(pixels)
    quads = detector(pixels).quads
    assert len(quads) == len(boxes)
    assert ious(quads[:, None], boxes).max(0).min() > 0.55
    assert (quads.sum(2).argmin(1) == 0).all()  # still from the top left
    assert shapely.is_ccw(shapely.linearrings(quads)).all()  # clockwise, with y downwards


def test_a_large_word_replaces_its_pieces_and_spares_small_words():
    piece, small, word = (
        rectangle(0, 0, 90, 90),
        rectangle(100, 80, 200, 95),
        rectangle(0, 0, 400, 100),
    )
    looks = [Pass(1, Detections([piece, small], [1, 1])), Pass(0.5, Detections([word], [1]))]
    assert _combine(looks, 0.5) == Detections([small, word], [1, 1])


@pytest.mark.parametrize(("thickness", "lines"), [(60, 2), (30, 3)])
def test_a_distant_pass_joins_the_line_of_thick_words_only(thickness, lines):
    words = [rectangle(left, 0, left + 200, thickness) for left in (0, 300)]
    footnote = rectangle(100, thickness - 15, 180, thickness)
    close = Detections([*words, footnote], [1, 1, 1], line_ids=[0, 1, 2])
    distant = Detections(words, [1, 1], line_ids=[0, 0])
    found = _combine([Pass(1, close), Pass(0.5, distant)], 0.5)
    np.testing.assert_array_equal(found.quads, close.quads)
    assert len(found.lines()) == lines


def test_a_word_that_fills_twelve_megapixels(detector):
    image, boxes = written((4000, 3000), [("STOP", 150, 600, 1500)])
    assert_same_boxes(detector(image).quads, boxes)


@pytest.mark.parametrize("degrees", [0, 90, 270])
@pytest.mark.parametrize("size", [16, 40, 200])
def test_a_tight_crop_of_one_word(detector, size, degrees):
    image, (box,) = written((1000, 300), [("Market", 5, 5, size)])
    crop = image.crop((box[[0, 2]] + [[-1], [1]]).ravel().tolist()).rotate(degrees, expand=True)
    (quad,) = detector(crop).quads
    assert shapely.Polygon(quad).area > 0.6 * crop.width * crop.height


@pytest.mark.parametrize(("size", "font_size"), [((600, 6000), 18), ((3840, 2160), 15)])
def test_small_text_in_a_large_picture_is_found_once(detector, size, font_size):
    spots = [(x, y) for y in range(20, size[1] - 40, 47) for x in range(30, size[0] - 150, 310)]
    image, boxes = written(size, [("Handling", x, y, font_size) for x, y in spots])
    assert_same_boxes(detector(image).quads, boxes, 0.5)


@pytest.mark.parametrize("shape", [(1537, 40), (100, 5003), (3001, 2900)])
def test_tiles_join_into_the_maps_of_one_pass(shape):
    shapes = set()

    def every_fourth_pixel(pixels):
        shapes.add(pixels.shape)
        assert max(pixels.shape) <= 1536
        assert pixels.shape[0] % 32 == pixels.shape[1] % 32 == 0
        return {"score": pixels[::4, ::4].astype(np.float32)}

    every_fourth_pixel.contract = Contract("rbox", 4)
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    np.testing.assert_array_equal(run_tiled(every_fourth_pixel, pixels)["score"], pixels[::4, ::4])
    assert len(shapes) == 1


def test_threshold_and_max_side(sign):
    image, boxes = sign
    assert len(Detector(threshold=1)(image)) == 0
    assert len(Detector(max_side=24)(image)) == 0
    assert_same_boxes(Detector(max_side=320)(image).quads, boxes)
    with pytest.raises(ValueError, match="received 50"):
        Detector(threshold=50)


def test_eight_threads_get_what_one_does(detector, sign):
    pictures = [sign[0].resize((300 + 23 * step, 320)) for step in range(24)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(detector, pictures)) == [detector(picture) for picture in pictures]


def test_detections_index_and_iterate():
    found = Detections(np.arange(24).reshape(3, 4, 2), [0.25, 0.5, 1])
    assert found[found.scores > 0.3] == found[1:] == found[1] + found[-1]
    assert [(quad[0, 0], value) for quad, value in found] == [(0, 0.25), (8, 0.5), (16, 1)]
    with pytest.raises(ValueError, match=r"received \(3, 4, 2\), \(2,\)"):
        Detections(found.quads, [1, 1])


def test_bad_models_say_what_is_wrong(tmp_path):
    content = CARDS["edge"].tflite.read_bytes()
    (tmp_path / "short.tflite").write_bytes(content[:9000])
    with zipfile.ZipFile(tmp_path / "newer.tflite", "w") as archive:
        archive.writestr(CONTRACT_FILE, json.dumps({"format_version": 99}))
    causes = {"short.tflite": "cut short", "newer.tflite": "upgrade", "none.tflite": "no such file"}
    for name, cause in (causes | {"egde": r"zoo name \(edge, "}).items():
        with pytest.raises(ModelError, match=cause):
            Detector(tmp_path / name)


def test_detecting_loads_neither_keras_nor_tensorflow():
    program = (
        "import sys, numpy, keras_textdet.cli, keras_textdet.training\n"
        "keras_textdet.Detector()(numpy.zeros((9, 9), 'uint8'))\n"
        "print(sorted({'keras', 'tensorflow'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_command_starts_without_the_code_for_exporting_or_scoring():
    program = "import sys, keras_textdet.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"keras_textdet.export.exporter", "keras_textdet.evaluation"} & set(loaded)


@pytest.mark.parametrize("degrees", [0, -15, 20, 90, 270])
def test_the_line_model_boxes_a_long_line_whole(degrees):
    text = "The quick brown fox jumps over the lazy dog while five wizards box and jump home"
    image, (box,) = written((1300, 130), [(text, 50, 50, 28)], ground="white")
    length, height = box[2] - box[0]
    assert length > 38 * height
    turned = image.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white")
    (quad,) = Detector("afctpn_mobilenetv4")(turned).quads
    assert side_lengths(quad).max() == pytest.approx(length, rel=0.03)
