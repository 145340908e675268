"""The detector inside a SavedModel."""

import io
import itertools
import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from exports import (
    SIGN,
    exported,
    model_named,
    random_pixels,
    saved_model_detector,
    serve,
    serving_signature,
)
from pictures import assert_same_boxes, labelled, written
from PIL import ExifTags, Image, ImageDraw

from keras_textdet.contract import Contract
from keras_textdet.export.serving import decoding, pictures, scales, tiling
from keras_textdet.geometry.polygons import axes, rectangle, tightest_rectangle
from keras_textdet.heads import HEADS
from keras_textdet.heads.labels import Labels
from keras_textdet.media.pictures import read_picture

EXACT = "rbox", "quad"  # the other heads are served by simpler rules
AS_TF_SERVING_DOES = """
import itertools
import json, sys
import tensorflow.compat.v1 as tf
with tf.Session(graph=tf.Graph()) as session:
    model = tf.saved_model.load(session, ["serve"], sys.argv[1])
    signature = model.signature_def["serving_default"]
    images = [open(path, "rb").read() for path in sys.argv[2:]]
    outputs = {name: tensor.name for name, tensor in signature.outputs.items()}
    answer = session.run(outputs, {signature.inputs["images"].name: images})
functions = model.graph_def.library.function
assert not [node.op for each in functions for node in each.node_def if "PyFunc" in node.op]
assert "keras_textdet" not in sys.modules
print(json.dumps({name: values.tolist() for name, values in answer.items()}))
"""


def encoded(image, kind="png", orientation=None, **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    if orientation is not None:
        options["exif"] = Image.Exif()
        options["exif"].update({ExifTags.Base.Make: "x", ExifTags.Base.Orientation: orientation})
        options["exif"].endian = "<>"[orientation % 2]
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.fixture(scope="module")
def decode_picture():
    return tf.function(pictures.decode_picture, [tf.TensorSpec([], tf.string)])


def noisy_maps(head, stride, seed):
    """Words at any angle, with the faults of a half-trained model."""
    random = np.random.default_rng(seed)
    polygons = [
        rectangle(0, 0, *random.uniform((70, 24), (120, 40))) @ axes(random.uniform(-2, 2)) + place
        for place in itertools.product((130, 390), (130, 390, 650))
    ]
    labels = Labels([each.astype("f4") for each in polygons], np.zeros(6, bool), (800, 544), stride)
    return {
        name: (values + random.normal(0, 0.05, values.shape)).astype("f4")
        for name, values in HEADS[head].encode(labels).items()
    }


def served_decoder(head, stride, like):
    """Traced with free sides, as it is in a SavedModel."""
    specs = {name: tf.TensorSpec([None, None, values.shape[2]]) for name, values in like.items()}
    decode = tf.function(lambda maps: decoding.HEADS[head](maps, Contract(head, stride)), [specs])
    return lambda maps: [part.numpy() for part in decode(maps)]


@pytest.mark.parametrize("head", HEADS)
def test_each_head_decodes_as_numpy_does(head):
    cases = [noisy_maps(head, 4, seed) for seed in range(3)]
    decode = served_decoder(head, 4, cases[0])
    for maps in cases:
        (quads, scores, _), expected = decode(maps), HEADS[head].decode(maps, 4, 0.7)
        assert len(quads) == len(expected["quads"]) == 6
        for quad, score in zip(expected["quads"], expected["scores"], strict=True):
            nearest = abs(quads - quad).max((1, 2)).argmin()
            np.testing.assert_allclose(quads[nearest], quad, atol=0.01 if head in EXACT else 3)
            assert scores[nearest] == pytest.approx(score, abs=0.02)
    assert decode({name: 0 * values for name, values in maps.items()})[0].shape == (0, 4, 2)


def ribbon_maps(words, lines=None):
    return HEADS["ribbon"].encode(labelled(words, lines, shape=(448, 1024)))


def test_a_ribbon_is_served_whole_if_it_is_long_or_curved_or_a_line_without_words():
    spokes = axes(np.radians(np.linspace(200, 340, 12)))[:, 0]
    arc = np.concatenate([200 * spokes, 170 * spokes[::-1]]) + np.array([300, 400])
    long, bare = rectangle(20, 30, 1000, 50) @ axes(0.08), rectangle(600, 300, 900, 330)
    maps = ribbon_maps([long, arc], lines=[long, arc, bare])
    maps["angle"] += 0.03  # which would move the long word's ends by most of its thickness
    quads, scores, thickness = served_decoder("ribbon", 4, maps)(maps)
    assert_same_boxes(quads, [long, tightest_rectangle(arc), bare], 0.9)
    assert scores.min() > 0.9
    np.testing.assert_allclose(thickness, [20, 30, 30], atol=1)


@pytest.mark.parametrize("line_score", [0.0, 0.5])
def test_a_served_word_is_trusted_more_in_a_line_with_a_sure_one(line_score):
    words = rectangle(20, 20, 200, 60), rectangle(220, 20, 400, 60), rectangle(220, 90, 400, 130)
    maps = ribbon_maps(words, lines=[rectangle(20, 20, 400, 60), words[2]])
    maps["score"][:, 52:] *= 0.8
    maps["line_score"] *= line_score
    _, scores, _ = served_decoder("ribbon", 4, maps)(maps)
    np.testing.assert_allclose(scores, [1, 0.9 if line_score else 0.8, 0.8], atol=0.01)


@pytest.mark.parametrize(("sure_words", "count"), [(9, 9), (21, 22)])
def test_a_doubtful_word_is_served_on_a_page(monkeypatch, sure_words, count):
    words = [
        rectangle(0, 0, 120, 32) + np.array([20 + 140 * (i % 7), 20 + 60 * (i // 7)])
        for i in range(sure_words + 1)
    ]
    maps = ribbon_maps(words)
    maps["score"][:16, :38] *= 0.8
    maps["line_score"] = np.zeros_like(maps["score"])

    def run_tiled(network, pixels, stride):  # it sees nothing from a distance
        rows, columns = np.array(pixels.shape[:2]) // stride
        is_close = rows == len(maps["score"])
        return {name: tf.constant(is_close * each[:rows, :columns]) for name, each in maps.items()}

    monkeypatch.setattr(scales, "run_tiled", run_tiled)
    page = tf.zeros((448, 1024, 3), tf.uint8)
    quads, _ = scales.search(None, Contract("ribbon", 4), page)
    assert len(quads) == count


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp"])
def test_every_exif_orientation(decode_picture, kind):
    for orientation in (None, *range(10)):
        file = encoded(SIGN[20:90, 30:130], kind, orientation, icc_profile=b"odd", quality=95)
        np.testing.assert_allclose(decode_picture(file), read_picture(file), atol=2)


def test_damaged_exif_is_ignored(decode_picture):
    for exif in (b"Exif\0\0", b"Exif\0\0MM\0*\xff\xff\xff\xf0", b"Exif\0\0II*\0\x08\0\0\0\xff\xff"):
        assert decode_picture(encoded(SIGN, "jpeg", exif=exif)).shape == SIGN.shape


def test_pictures_as_people_save_them(decode_picture):
    sign = Image.fromarray(SIGN)
    files = [encoded(sign.convert(mode)) for mode in ("1", "L", "LA", "P", "RGBA")]
    files += [encoded(sign.convert(mode), "jpeg") for mode in ("L", "CMYK")]
    files += [encoded(sign, kind) for kind in ("bmp", "gif")]
    files += [encoded(sign.quantize(4), **options) for options in ({}, {"transparency": 0})]
    files += [encoded(SIGN[..., 0].astype(np.uint16) << bits) for bits in (4, 8)]
    for ink in ("black", "white"):
        clear, _ = written((200, 80), [("Logo", 9, 9, 50)], ink, (0, 0, 0, 0), "RGBA")
        files += [encoded(clear), encoded(clear, "webp", lossless=True)]
    for file in files:
        np.testing.assert_allclose(decode_picture(file), read_picture(file).astype(int), atol=2)


def test_a_bad_picture_is_refused(decode_picture):
    huge = bytearray(encoded(SIGN))
    huge[16:24] = (20_000).to_bytes(4, "big") * 2
    for file, cause in ((b"", "empty"), (b"text", "Unknown image"), (bytes(huge), "megapixels")):
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            decode_picture(file)


def test_tiles_join_into_the_maps_of_one_pass():
    @tf.function(input_signature=[tf.TensorSpec([1, None, None, 3], tf.uint8)])
    def network(pixels):
        tf.debugging.assert_less_equal(tf.shape(pixels), 1536)
        return {"score": tf.cast(pixels[:, ::4, ::4], tf.float32)}

    signature = [tf.TensorSpec([None, None, 3], tf.uint8)]
    run = tf.function(lambda pixels: tiling.run_tiled(network, pixels, 4), signature)
    for shape in ((1, 1), (1537, 40), (100, 5003), (3001, 1900)):
        pixels = random_pixels(*shape)
        np.testing.assert_array_equal(run(pixels)["score"], pixels[::4, ::4])


def test_text_of_any_size_is_served_in_rows():
    tiny = [("Shipping", 20 + 90 * (i % 3), 10 + 25 * (i // 3), 12) for i in range(12)]
    apart = [("Open", 40, 30, 40), ("Shipping", 1100, 330, 13), ("Delivery", 300, 650, 13)]
    tall = [("Market", 60, top, 36) for top in range(50, 3300, 270)]  # some cross the tiles' seams
    signs = [
        written((300, 120), tiny),
        written((1280, 720), apart),
        written((900, 500), [("STOP", 30, 10, 300), ("here", 40, 420, 40)]),
        written((320, 3400), tall),
        written((1, 1), []),
    ]
    answer = serve("edge", [encoded(picture) for picture, _ in signs])
    assert answer["count"].tolist() == [12, 3, 2, 13, 0]
    for index, (_, words) in enumerate(signs[:-1]):
        quads, scores = answer["quads"][index], answer["scores"][index]
        assert_same_boxes(quads[: len(words)], words, 0.5)
        assert (scores[: len(words)] >= model_named("edge").contract.threshold).all()
        assert not scores[len(words) :].any()


def test_a_served_large_word_spares_small_ones_under_it():
    words = tf.constant([rectangle(0, 0, 400, 100)], tf.float32)
    quads = [rectangle(0, 0, 90, 90), rectangle(100, 80, 200, 95), rectangle(0, 110, 90, 200)]
    is_piece = scales._is_piece(tf.constant(quads, tf.float32), words)
    assert is_piece.numpy().tolist() == [True, False, False]


def test_served_ribbons_are_the_detectors():
    image = Image.new("L", (700, 400), 255)
    for line in ((20, 60, 680, 60), (60, 160, 600, 190), (300, 340, 420, 340)):
        ImageDraw.Draw(image).line(line, 0, 16)
    files = [encoded(image), encoded(image.rotate(180), "jpeg", 3)]
    answer, detector = serve("bars", files), saved_model_detector("bars")
    assert answer["count"].tolist() == [3, 3]
    for file, quads in zip(files, answer["quads"], strict=True):
        assert_same_boxes(quads, detector(file).quads, 0.8)


def test_the_signature():
    signature = serving_signature("bars")
    assert signature.structured_outputs == {
        "quads": tf.TensorSpec([None, None, 4, 2], tf.float32, "quads"),
        "scores": tf.TensorSpec([None, None], tf.float32, "scores"),
        "count": tf.TensorSpec([None], tf.int32, "count"),
    }


def test_an_empty_batch():
    assert serve("bars", [])["quads"].shape == (0, 0, 4, 2)


def test_a_fresh_process_serves_without_this_package(tmp_path, sign):
    (tmp_path / "rotated.jpg").write_bytes(encoded(np.rot90(SIGN), "jpeg", 6))
    (tmp_path / "top.png").write_bytes(encoded(SIGN[:110]))
    folder = exported("edge", "savedmodel").path
    command = [sys.executable, "-c", AS_TF_SERVING_DOES, folder, "rotated.jpg", "top.png"]
    answer = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert answer["count"] == [5, 2]
    assert_same_boxes(answer["quads"][0], sign[1])
    assert_same_boxes(answer["quads"][1][:2], sign[1][:2])
