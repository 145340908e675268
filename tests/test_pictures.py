import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from pictures import SIGN_WORDS, assert_same_boxes, written
from PIL import Image

from keras_textdet import read_pages
from keras_textdet.errors import PictureError
from keras_textdet.media.decoding import FORMATS
from keras_textdet.media.files import PICTURE_SUFFIXES
from keras_textdet.media.pictures import read_picture

TO_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def encoded(image, kind, **options):
    file = io.BytesIO()
    if kind == "HEIF":
        exif = options.get("exif", Image.Exif()).tobytes()
        pillow_heif.encode("RGB", image.size, image.tobytes(), file, quality=90, exif=exif)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def stored_with(orientation, image, kind):
    exif = Image.Exif()
    exif[274] = orientation
    stored = image.transpose(TO_STORED[orientation]) if orientation > 1 else image
    return encoded(stored, kind, exif=exif)


def assert_looks_like(source, image):
    pixels = read_picture(source)
    assert pixels.shape == (image.height, image.width, 3)
    assert np.abs(pixels.astype(int) - np.asarray(image.convert("RGB"))).mean() < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF"])
def test_formats_under_any_name(detector, sign, tmp_path, kind):
    path = tmp_path / "écran 写真.jpg"
    path.write_bytes(encoded(sign[0], kind))
    assert_same_boxes(detector(path).quads, detector(sign[0]).quads, 0.85)
    assert detector(path) == detector(str(path)) == detector(path.read_bytes())


@pytest.mark.parametrize("kind", FORMATS)
def test_a_folder_is_searched_for_every_format_that_is_read(kind):
    suffixes = {suffix for suffix, name in Image.registered_extensions().items() if name == kind}
    assert suffixes & PICTURE_SUFFIXES


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientations(sign, kind, orientation):
    content = stored_with(orientation, sign[0], kind)
    assert_looks_like(content, sign[0])
    assert_looks_like(Image.open(io.BytesIO(content)), sign[0])


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_rotated_tiff_on_disk(sign, tmp_path, mode):
    (tmp_path / "a.tif").write_bytes(stored_with(6, sign[0].convert(mode), "TIFF"))
    assert_looks_like(tmp_path / "a.tif", sign[0].convert(mode))


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_large_jpeg_decodes_in_part_or_in_full(detector, sign, orientation):
    large = sign[0].resize((2880, 1920))
    content = stored_with(orientation, large, "JPEG")
    assert_same_boxes(detector(content).quads, detector(large).quads, 0.85)
    assert_looks_like(content, large)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("P", "PNG"), ("1", "TIFF"), ("L", "PNG"), ("LA", "PNG"), ("F", "TIFF")],
)
def test_colour_modes(detector, sign, mode, kind):
    content = encoded(sign[0].convert(mode, dither=Image.Dither.NONE), kind)
    assert_same_boxes(detector(content).quads, sign[1])


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("bits", [12, 16])
def test_sixteen_bit_files(sign, suffix, mode, bits):
    image = sign[0].convert(mode)
    deep = np.atleast_3d(image)[..., ::-1].astype(np.uint16) << (bits - 8)
    content = cv2.imencode(suffix, deep)[1].tobytes()
    np.testing.assert_array_equal(read_picture(content), image.convert("RGB"))


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("cut_out", [False, True])
def test_text_that_is_only_in_the_alpha_channel(detector, level, cut_out):
    alpha, boxes = written((480, 320), SIGN_WORDS, 255 * (not cut_out), 255 * cut_out, "L")
    image = Image.new("RGBA", alpha.size, (level,) * 3)
    image.putalpha(alpha)
    assert_same_boxes(detector(encoded(image, "PNG")).quads, boxes)


def test_black_and_white_text_on_one_transparent_ground(detector):
    black, first = written((480, 320), SIGN_WORDS[:2], "black", 0, "RGBA")
    white, second = written((480, 320), SIGN_WORDS[2:], "white", 0, "RGBA")
    assert_same_boxes(detector(Image.alpha_composite(black, white)).quads, [*first, *second])


def test_arrays(detector, sign):
    pixels, grey = np.asarray(sign[0]), np.asarray(sign[0].convert("L"))
    assert not pixels.flags.writeable
    for array in (np.asfortranarray(pixels), np.asarray(sign[0].convert("RGBA"))):
        assert detector(array) == detector(pixels)
    assert detector(grey) == detector(grey[..., None]) == detector(np.dstack([grey] * 3))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros((3, 40, 50), np.uint8), r"received \(3, 40, 50\)"),
        (np.zeros((1, 40, 50, 3), np.uint8), "expected an array of"),
        (np.zeros((0, 50, 3), np.uint8), "expected an array of"),
        (np.zeros((40, 50, 3)), "received float64"),
        (None, "received NoneType"),
        (b"", "not a picture"),
        ("rtsp://admin:hunter2@127.0.0.1/live", "^rtsp://127.0.0.1/live: a URL"),
        ("admin:hunter2@127.0.0.1/live", "^127.0.0.1/live: no such file; a URL starts"),
        ("nowhere.jpg", "nowhere.jpg: No such file"),
    ],
)
def test_what_cannot_be_read_says_why(source, cause):
    with pytest.raises(PictureError, match=cause):
        read_picture(source)


@pytest.mark.parametrize("size", [(480, 320), (2880, 1920)])
def test_a_file_cut_short_is_not_half_read(detector, sign, size):
    content = encoded(sign[0].resize(size), "JPEG")
    with pytest.raises(PictureError, match="damaged"):
        detector(content[: len(content) // 2])


def test_the_size_limit_needs_only_the_header():
    content = bytearray(encoded(Image.new("L", (1, 1)), "PNG"))
    content[16:24] = struct.pack(">II", 20000, 20000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    pillow_limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(PictureError, match="20000x20000 is over the limit of 250 megapixels"):
        read_picture(bytes(content))
    assert pillow_limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG", "AVIF"])
def test_no_frame_of_an_animation_goes_unread(detector, sign, kind):
    blank = Image.new("RGB", sign[0].size, "white")
    content = encoded(blank, kind, save_all=True, append_images=[sign[0], blank])
    pages = list(read_pages(content))
    assert [(page.page, len(detector(page))) for page in pages] == [(1, 0), (2, 5), (3, 0)]
    with pytest.raises(PictureError, match="read_pages"):
        detector(content)


def test_a_phones_jpeg_with_a_depth_map_is_one_picture(sign):
    depth = Image.new("RGB", (60, 40))
    assert_looks_like(encoded(sign[0], "MPO", save_all=True, append_images=[depth]), sign[0])


def test_no_page_goes_unread(detector, sign):
    content = encoded(Image.new("L", (50, 60)), "TIFF", save_all=True, append_images=[sign[0]])
    assert [(page.page, len(detector(page))) for page in read_pages(content)] == [(1, 0), (2, 5)]
    with pytest.raises(PictureError, match="read_pages"):
        detector(content)
