"""A PDF's pages as pixels, through PDFium, which is slow to load: import this on demand."""

import math
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from threading import RLock

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from keras_textdet.arrays import Pixels
from keras_textdet.errors import PictureError
from keras_textdet.media.decoding import check_size

POINTS_PER_INCH = 72
LEAST_DPI, MOST_DPI = 200, 400  # for a page that is not a scan
SCAN_SHARE = 0.5  # of a page, that images must cover for it to be a scan
FIGURE_SHARE = 0.1  # smaller images, such as logos, have no say in the resolution
PAGES_PER_OPENING = 8  # PDFium keeps all that it has read until the file is closed
_ENDING_BYTES = 1024
_SLIGHTLY_SMALLER = pdfium.PdfMatrix(0.99999, 0, 0, 0.99999, 0.000005, 0.000005)

_lock = RLock()  # PDFium serves one thread at a time, even in different files


def render_pages(source: Path | bytes) -> Iterator[tuple[Pixels, float, int]]:
    """For each page: its pixels, the points that a pixel spans, and how many pages there are."""
    for first in count(0, PAGES_PER_OPENING):
        with _opened(source) as (document, pages):
            for index in range(first, min(first + PAGES_PER_OPENING, pages)):
                yield *_render(document, index), pages
        if first + PAGES_PER_OPENING >= pages:
            return


@contextmanager
def _opened(source: Path | bytes) -> Iterator[tuple[pdfium.PdfDocument, int]]:
    with _lock:
        try:
            document = pdfium.PdfDocument(source.absolute() if isinstance(source, Path) else source)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise PictureError("an encrypted PDF; save a copy without its password") from None
            raise PictureError("a damaged PDF, or one without pages") from None
    try:
        with _lock:
            # PDFium mends what it can, and would draw what is missing as blank paper.
            if not (raw.FPDF_DocumentHasValidCrossReferenceTable(document) or _has_ending(source)):
                raise PictureError("a damaged PDF, which is cut short")
            document.init_forms()  # or what was typed into a form would not be drawn
            pages = len(document)
        yield document, pages
    finally:
        with _lock:
            document.close()


def _has_ending(source: Path | bytes) -> bool:
    if isinstance(source, bytes):
        return b"%%EOF" in source[-_ENDING_BYTES:]
    with source.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _ENDING_BYTES))
        return b"%%EOF" in file.read()


def _render(document: pdfium.PdfDocument, index: int) -> tuple[Pixels, float]:
    try:
        with _lock, closing(document[index]) as page:
            points = np.array(page.get_size())
            size = np.rint(points * _dpi(page) / POINTS_PER_INCH).clip(1)
            check_size((int(size[0]), int(size[1])))
            # The sides of pages and images are rounded up, and a pixel too many would blur a scan.
            for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
                image.set_matrix(_SLIGHTLY_SMALLER.multiply(image.get_matrix()))
            scale = ((size - 0.01) / points).min()
            with closing(page.render(scale, rev_byteorder=True)) as bitmap:
                return bitmap.to_numpy().copy(), float(points[0] / bitmap.width)
    except pdfium.PdfiumError:
        raise PictureError(f"page {index + 1} is damaged") from None
    except PictureError as error:
        raise PictureError(f"page {index + 1}: {error}") from None


def _dpi(page: pdfium.PdfPage) -> float:
    """A scan's own resolution, or else one that serves both the text and the largest images."""
    images, is_scan = [], not raw.FPDFPage_GetAnnotCount(page)
    for item in page.get_objects():
        if isinstance(item, pdfium.PdfImage):
            images.append(_area_and_dpi(item))
        elif item.type == raw.FPDF_PAGEOBJ_TEXT:  # OCR leaves invisible text on a scan
            is_scan &= raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif item.type != raw.FPDF_PAGEOBJ_FORM:
            is_scan = False
    share = sum(area for area, _ in images) / math.prod(page.get_size())
    if share < FIGURE_SHARE:
        return LEAST_DPI
    # Scanners may lay a sharp layer of text over a coarse one of colour.
    finest = max(dpi for area, dpi in images if area >= max(images)[0] / 2)
    return finest if is_scan and share >= SCAN_SHARE else min(max(finest, LEAST_DPI), MOST_DPI)


def _area_and_dpi(image: pdfium.PdfImage) -> tuple[float, float]:
    """As it lies on the page. A fax has two resolutions, and the finer one counts."""
    matrix, holder = image.get_matrix(), image.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    across, down = math.hypot(matrix.a, matrix.b), math.hypot(matrix.c, matrix.d)
    if not across * down:
        return 0, 0
    width, height = image.get_px_size()
    return across * down, POINTS_PER_INCH * max(width / across, height / down)
