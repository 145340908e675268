"""Holds the decoding inside a SavedModel to the decoding in `Detector`."""

import io
import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from exports import SIGN, exported, random_pixels, saved_model_detector, serve
from pictures import assert_same_boxes, written
from PIL import ExifTags, Image, ImageDraw

from keras_textdet.export.serving import pictures, scales, tiling
from keras_textdet.geometry.polygons import axes, rectangle
from keras_textdet.heads import HEADS
from keras_textdet.heads.labels import Labels
from keras_textdet.media.pictures import read_picture

AS_TF_SERVING_DOES = """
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
    """Words at any angle, some touching, with the faults of a half-trained model."""
    random = np.random.default_rng(seed)
    polygons = [
        (rectangle(0, 0, *random.uniform((20, 18), (200, 50))) @ axes(angle) + place).astype("f4")
        for angle, place in zip(
            random.uniform(-2, 2, 9), random.uniform(0, 400, (9, 2)), strict=True
        )
    ]
    maps = HEADS[head].encode(Labels(polygons, np.zeros(9, bool), (384, 448), stride))
    return {
        name: (values + random.normal(0, 0.2 if name == "score" else 0.05, values.shape)).astype(
            "f4"
        )
        for name, values in maps.items()
    }


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("stride", [2, 4, 16])
def test_each_head_decodes_as_numpy_does(head, stride):
    cases = [noisy_maps(head, stride, seed) for seed in range(4)]
    cases[2].pop("upright", None)
    cases[3]["score"][:] = 0
    for maps in cases:
        tensors = {name: tf.constant(values) for name, values in maps.items()}
        ours = [part.numpy() for part in scales.HEADS[head].decode(tensors, stride, 0.55)]
        theirs = list(HEADS[head].decode(maps, stride, 0.55).values())
        assert len(ours[1]) == len(theirs[1])
        assert len(ours[1]) or maps is cases[3]
        for quad, score in zip(*theirs, strict=True):
            nearest = abs(ours[0] - quad).max((1, 2)).argmin()
            np.testing.assert_allclose(ours[0][nearest], quad, atol=0.01)
            assert ours[1][nearest] == pytest.approx(score, abs=1e-4)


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


def test_served_boxes_are_the_detectors_at_every_scale():
    tiny = [("Shipping", 20 + 90 * (i % 3), 10 + 25 * (i // 3), 12) for i in range(12)]
    files = [
        encoded(written((300, 120), tiny)[0]),  # looked at more closely
        encoded(written((900, 500), [("STOP", 30, 10, 300), ("here", 40, 420, 40)])[0]),
        encoded(Image.fromarray(SIGN).resize((2600, 900)), "jpeg"),  # shrunk, and in tiles
        encoded(np.rot90(SIGN), "jpeg", 6),
        encoded(np.zeros((1, 1), np.uint8)),
    ]
    answer, detector = serve("edge", files), saved_model_detector("edge")
    assert answer["count"].tolist() == [12, 2, 5, 5, 0]
    for file, quads, scores, count in zip(
        files, answer["quads"], answer["scores"], answer["count"], strict=True
    ):
        found = detector(file)
        np.testing.assert_allclose(quads[:count], found.quads, atol=1)
        np.testing.assert_allclose(scores[:count], found.scores, atol=0.01)
        assert not scores[count:].any()


@pytest.mark.parametrize("quarter_turns", [1, 3])
def test_served_boxes_are_the_detectors_for_sideways_text(quarter_turns):
    file = encoded(np.rot90(SIGN, quarter_turns))
    (served,), found = serve("edge", [file])["quads"], saved_model_detector("edge")(file).quads
    assert len(served) == len(found) == 5
    assert abs(served[:, None] - found).max((2, 3)).min(0).max() < 1


def test_a_served_large_word_spares_small_ones_under_it():
    covers = tf.constant([rectangle(0, 0, 400, 100)], tf.float64)
    quads = tf.constant([rectangle(0, 0, 90, 90), rectangle(100, 80, 200, 95)], tf.float64)
    assert scales._covered(quads, covers).numpy().tolist() == [1, 0]


def test_served_proposals_are_the_detectors():
    image = Image.new("L", (700, 400), 255)
    for line in ((40, 60, 500, 60), (60, 160, 600, 230), (300, 340, 420, 340)):
        ImageDraw.Draw(image).line(line, 0, 16)
    files = [encoded(image), encoded(image.rotate(180), "jpeg", 3)]
    answer, detector = serve("bars", files), saved_model_detector("bars")
    assert answer["count"].tolist() == [3, 3]
    for file, quads in zip(files, answer["quads"], strict=True):
        assert_same_boxes(quads, detector(file).quads, 0.99)


def test_an_empty_batch():
    assert serve("bars", [])["quads"].shape == (0, 0, 4, 2)


def test_a_fresh_process_serves_without_this_package(tmp_path, sign):
    (tmp_path / "turned.jpg").write_bytes(encoded(np.rot90(SIGN), "jpeg", 6))
    (tmp_path / "top.png").write_bytes(encoded(SIGN[:110]))
    folder = exported("edge", "savedmodel").path
    command = [sys.executable, "-c", AS_TF_SERVING_DOES, folder, "turned.jpg", "top.png"]
    answer = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert answer["count"] == [5, 2]
    assert_same_boxes(answer["quads"][0], sign[1])
    assert_same_boxes(answer["quads"][1][:2], sign[1][:2])
