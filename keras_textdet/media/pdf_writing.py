"""A PDF of pixels alone, written a page at a time.

PDFium would hold every page in memory until the end, and Pillow rereads the file for each one.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from keras_textdet.arrays import Pixels
from keras_textdet.media.saving import whole_file
from keras_textdet.media.writing import encoded

PLAIN_PAGE_SHRINKS = 8  # times, when deflated; a page that shrinks less is stored as a JPEG
_CATALOGUE, _PAGE_TREE = 1, 2


class PackedPage(NamedTuple):
    """`size` is in pixels, and `codec` is the PDF's name for what `content` is compressed with."""

    content: bytes
    codec: str
    size: tuple[int, int]
    points_per_pixel: float


def pack_page(pixels: Pixels, points_per_pixel: float) -> PackedPage:
    size, sample = (pixels.shape[1], pixels.shape[0]), pixels[::16].tobytes()
    if len(zlib.compress(sample, 3)) * PLAIN_PAGE_SHRINKS < len(sample):
        return PackedPage(zlib.compress(pixels.tobytes(), 3), "FlateDecode", size, points_per_pixel)
    return PackedPage(encoded(pixels, ".jpg"), "DCTDecode", size, points_per_pixel)


@contextmanager
def writing_pdf(path: Path) -> Iterator["PdfWriter"]:
    with whole_file(path) as partial, partial.open("wb") as file:
        writer = PdfWriter(file)
        yield writer
        writer.finish()


class PdfWriter:
    """The file is a PDF once `finish` has been called."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets = [0, 0]  # of each object, from number 1; the first two are written last
        self._pages: list[int] = []
        file.write(b"%PDF-1.4\n%\xff\xff\xff\xff\n")

    def add(self, page: PackedPage) -> None:
        image = self._add_stream(
            f"/Type /XObject /Subtype /Image /Width {page.size[0]} /Height {page.size[1]} "
            f"/ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /{page.codec}",
            page.content,
        )
        width, height = (f"{side * page.points_per_pixel:.4f}" for side in page.size)
        contents = self._add_stream("", f"{width} 0 0 {height} 0 0 cm /Pixels Do".encode())
        entries = (
            f"/Type /Page /Parent {_PAGE_TREE} 0 R /MediaBox [0 0 {width} {height}] "
            f"/Resources << /XObject << /Pixels {image} 0 R >> >> /Contents {contents} 0 R"
        )
        self._pages.append(self._add(entries))

    def finish(self) -> None:
        pages = " ".join(f"{number} 0 R" for number in self._pages)
        self._write(_PAGE_TREE, f"/Type /Pages /Count {len(self._pages)} /Kids [{pages}]")
        self._write(_CATALOGUE, f"/Type /Catalog /Pages {_PAGE_TREE} 0 R")
        rows = "".join(f"{offset:010} 00000 n \n" for offset in self._offsets)
        size, start = len(self._offsets) + 1, self._file.tell()
        self._file.write(
            f"xref\n0 {size}\n0000000000 65535 f \n{rows}"
            f"trailer\n<< /Size {size} /Root {_CATALOGUE} 0 R >>\n"
            f"startxref\n{start}\n%%EOF\n".encode()
        )

    def _add_stream(self, entries: str, content: bytes) -> int:
        return self._add(f"{entries} /Length {len(content)}", b"stream\n%b\nendstream\n" % content)

    def _add(self, entries: str, stream: bytes = b"") -> int:
        self._offsets.append(0)
        self._write(len(self._offsets), entries, stream)
        return len(self._offsets)

    def _write(self, number: int, entries: str, stream: bytes = b"") -> None:
        self._offsets[number - 1] = self._file.tell()
        self._file.write(f"{number} 0 obj\n<< {entries} >>\n".encode() + stream + b"endobj\n")
