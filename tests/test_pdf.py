import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pypdfium2 as pdfium
import pytest
from pictures import assert_same_boxes, contents, quads_of, run_batch
from PIL import Image

from keras_textdet import read_pages
from keras_textdet.errors import PictureError
from keras_textdet.media.pdf_writing import pack_page, writing_pdf
from keras_textdet.media.pictures import read_picture

WORD = "BT /F 20 Tf 30 50 Td (SECRET) Tj ET"
WORD_IN_POINTS = [[[30, 35], [111, 35], [111, 50], [30, 50]]]  # from the top left of 200x100
FONT = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"


def stream(content, entries=""):
    return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"


def document(*pages, content=WORD, catalogue="", trailer="", extra="null"):
    """Pages of 200x100 points with these entries. `/I` is a 100x50 image; `extra` is `5 0 R`."""
    pages = pages or [""]
    kids = " ".join(f"{6 + index} 0 R" for index in range(len(pages)))
    image = "/Subtype /Image /Width 100 /Height 50 /ColorSpace /DeviceGray /BitsPerComponent 8"
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalogue} >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 200 100] "
        f"/Resources << {FONT} /XObject << /I 4 0 R /X 5 0 R >> >> >>",
        stream(content),
        stream("z" * 5000, image),
        extra,
        *(f"<< /Type /Page /Parent 2 0 R /Contents 3 0 R {page} >>" for page in pages),
    ]
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF\n".encode()


def test_each_record_gives_the_scale_back_to_points(detector, tmp_path):
    (tmp_path / "a.PDF").write_bytes(document("", "/MediaBox [0 0 300 100]"))
    (tmp_path / "b.pdf").write_bytes(document())
    done, faults = run_batch(detector, tmp_path, threads=2)
    assert ([record["page"] for record in done], faults) == ([1, 2, 1], [])
    for record in done:
        assert_same_boxes(quads_of(record) * record["points_per_pixel"], WORD_IN_POINTS)


def test_no_page_goes_unread(detector):
    assert len(detector(document())) == 1
    many = document(*(f"/MediaBox [0 0 {9 * number} 9]" for number in range(1, 18)))
    sizes = [(page.page, page.size[0]) for page in read_pages(many)]
    assert sizes == [(number, 25 * number) for number in range(1, 18)]
    with pytest.raises(PictureError, match="read_pages"):
        detector(many)


def test_a_page_is_cropped_and_rotated_as_a_viewer_shows_it():
    assert read_picture(document("/Rotate 90 /CropBox [0 0 180 90]")).shape == (500, 250, 3)


@pytest.mark.parametrize("dpi", [72, 150, 301, 600])
def test_a_scan_keeps_its_own_pixels(sign, tmp_path, dpi):
    pixels = np.asarray(sign[0])
    with writing_pdf(tmp_path / "scan.pdf") as writer:
        writer.add(pack_page(pixels, 72 / dpi))
    np.testing.assert_array_equal(read_picture(tmp_path / "scan.pdf"), pixels)
    sign[0].save(tmp_path / "other.pdf", resolution=dpi)
    assert read_picture(tmp_path / "other.pdf").shape == pixels.shape


@pytest.mark.parametrize(
    ("content", "width"),
    [
        (f"q 200 0 0 100 0 0 cm /I Do Q 3 Tr {WORD}", 100),  # a scan, with a layer of OCR
        ("200 0 0 100 0 0 cm /X Do", 100),  # a scan inside a group
        (f"q 200 0 0 100 0 0 cm /I Do Q {WORD}", 556),  # text on a coarse background
        ("2 0 0 1 0 0 cm /I Do", 556),  # a fine logo
    ],
)
def test_what_counts_as_a_scan(content, width):
    group = stream("/I Do", "/Subtype /Form /BBox [0 0 1 1]")
    assert read_picture(document(content=content, extra=group)).shape[1] == width


def test_what_was_typed_into_a_form_is_found(detector):
    field = "<< /Subtype /Widget /FT /Tx /T (name) /V (SECRET) /Rect [20 30 180 70] /F 4 >>"
    form = f"/AcroForm << /Fields [5 0 R] /NeedAppearances true /DA (/F 20 Tf) /DR << {FONT} >> >>"
    assert len(detector(document("/Annots [5 0 R]", content="", catalogue=form, extra=field))) == 1


def test_a_redaction_is_a_pdf_of_pixels_alone(detector, tmp_path):
    note = "/Annots [<< /Subtype /Text /Rect [170 70 190 90] /Contents (SECRET) >>]"
    source, out = tmp_path / "a.pdf", tmp_path / "out"
    source.write_bytes(document(note, "/Rotate 90", trailer="/Info 5 0 R", extra="<</Title(A)>>"))
    assert run_batch(detector, source, folders={"redact": out}, threads=2)[1] == []
    assert list(contents(out)) == ["a.pdf"]
    with pdfium.PdfDocument(out / "a.pdf") as redacted:
        assert pdfium.raw.FPDF_DocumentHasValidCrossReferenceTable(redacted)
        assert redacted.get_metadata_dict(skip_empty=True) == {}
        sizes = [page.get_size() for page in redacted]
        np.testing.assert_allclose(sizes, [(200, 100), (100, 200)], atol=0.4)
        for page in redacted:
            assert [type(item) for item in page.get_objects()] == [pdfium.PdfImage]
            assert pdfium.raw.FPDFPage_GetAnnotCount(page) == 0
        assert redacted[0].render().to_numpy()[36:50, 31:110].max() < 30


def test_a_photo_is_stored_as_a_jpeg_in_its_own_colours(tmp_path):
    pixels = np.random.default_rng(0).integers((200, 90, 10), (209, 99, 19), (64, 64, 3), np.uint8)
    with writing_pdf(tmp_path / "a.pdf") as writer:
        writer.add(page := pack_page(pixels, 1))
    assert page.codec == "DCTDecode"
    np.testing.assert_allclose(read_picture(tmp_path / "a.pdf"), pixels, atol=12)


LOCK = f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (document(trailer="/Encrypt 5 0 R /ID [<00> <00>]", extra=LOCK), "an encrypted PDF"),
        (document()[:500], "a damaged PDF"),
        (document().replace(b"%%EOF", b"9 0 obj\n<< /Length"), "cut short"),
        (document("", "").replace(b"7 0 R", b"9 0 R"), "page 2 is damaged"),
        (document("", "/MediaBox [0 0 14400 14400]"), "page 2: 40000x40000 is over the limit"),
    ],
    ids=["encrypted", "damaged", "cut short", "missing page", "too large"],
)
def test_what_cannot_be_read_gets_one_line_and_no_copy(detector, tmp_path, content, cause):
    (tmp_path / "a.pdf").write_bytes(content)
    (tmp_path / "b.pdf").write_bytes(document())
    _, (fault,) = run_batch(detector, tmp_path, folders={"draw": tmp_path / "out"}, threads=2)
    assert (fault.count("a.pdf: "), cause in fault) == (1, True)
    assert list(contents(tmp_path / "out")) == ["b.pdf"]


def test_threads_may_read_at_once():
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(read_picture, [document()] * 24)
    assert all(np.array_equal(first, other) for other in others)


def test_a_picture_that_mentions_pdf_is_a_picture_and_loads_no_pdfium():
    file = io.BytesIO()
    Image.new("L", (8, 8)).save(file, "JPEG", comment="%PDF-1.7")
    program = (
        "import sys, keras_textdet.cli; next(keras_textdet.read_pages(sys.stdin.buffer.read()));"
        "sys.exit('pypdfium2' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], input=file.getvalue(), check=True)
