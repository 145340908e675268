"""The one way in for pictures: a path, bytes, a PIL image or an array."""

import os
from collections.abc import Generator
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike
from PIL import Image

from keras_textdet.arrays import Array, Pixels
from keras_textdet.errors import PictureError
from keras_textdet.media import decoding
from keras_textdet.media.addresses import is_url, public_name, refuse_without_scheme
from keras_textdet.media.colour import array_to_rgb
from keras_textdet.media.files import is_pdf
from keras_textdet.media.warping import resize

REDUCED_DECODING_ABOVE = 3e6  # pixels


class Picture:
    """RGB pixels as a viewer shows them.

    Attributes:
        page: Counts from 1, in a PDF or in a file that has several pages or frames.
        page_count: How many the file has.
        points_per_pixel: In a PDF, the factor from these pixels to the page's own units.
    """

    def __init__(
        self,
        pixels: Pixels,
        page: int | None = None,
        page_count: int = 1,
        points_per_pixel: float | None = None,
    ) -> None:
        self._pixels, self.page, self.page_count = pixels, page, page_count
        self.points_per_pixel = points_per_pixel
        self.size: tuple[int, int] = pixels.shape[1], pixels.shape[0]

    @property
    def pixels(self) -> Pixels:
        return self._pixels

    @property
    def decoded(self) -> Pixels:
        """The pixels that cost nothing more: a large JPEG's may be at a fraction of its size."""
        return self._pixels

    def resized(self, width: int, height: int) -> Pixels:
        return resize(self._pixels, width, height)

    def describe(self) -> dict[str, float]:
        """Its place in its file, and its size, as a record of `textdet detect` gives them."""
        scale = self.points_per_pixel and round(self.points_per_pixel, 6)
        width, height = self.size
        facts = {"page": self.page, "width": width, "height": height, "points_per_pixel": scale}
        return {name: value for name, value in facts.items() if value is not None}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)


class _LargeJpeg(Picture):
    """Decodes no more detail than is asked for: JPEG yields a half or a quarter much faster."""

    def __init__(self, source: Path | bytes, name: str, header: Image.Image) -> None:
        super().__init__(np.empty((0, 0, 3), np.uint8))
        decoding.check_size(header.size)
        self._source, self._name = source, name
        self._step = -1 if decoding.orientation(header) > 4 else 1  # -1 swaps width and height
        width, height = header.size[:: self._step]
        self.size = width, height

    @property
    def pixels(self) -> Pixels:
        return self.resized(*self.size)

    def resized(self, width: int, height: int) -> Pixels:
        if self._pixels.shape[1] < min(width, self.size[0]):
            with decoding.opened(self._source, self._name) as image:
                image.draft(None, (width, height) if self._step == 1 else (height, width))
                self._pixels = decoding.decode(image)
        return super().resized(width, height)


PictureSource = str | os.PathLike | bytes | Image.Image | Array | Picture


def open_picture(source: PictureSource) -> Picture:
    """The picture. A file of several pages is refused, lest all but the first go unread."""
    if isinstance(source, Picture):
        return source
    if isinstance(source, np.ndarray):
        return Picture(array_to_rgb(source))
    if isinstance(source, Image.Image):
        with decoding.named_faults("the image"):
            return Picture(decoding.decode(source))
    picture = next(read_pages(source))
    if picture.page_count > 1:
        raise PictureError(
            f"{_name(source)}: has several pages or frames; take them one by one from read_pages()"
        )
    return picture


def read_pages(source: str | os.PathLike[str] | bytes) -> Generator[Picture, None, None]:
    """Each page of a PDF or a TIFF, each frame of an animation, or any other file's one picture."""
    if not isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
        raise PictureError(
            f"expected a path, bytes, a PIL image or an array; received {type(source).__name__}"
        )
    if isinstance(source, str | os.PathLike):
        refuse_without_scheme(source)
        if is_url(source):
            raise PictureError(f"{public_name(source)}: a URL; give a file, or use Detector.stream")
    encoded = Path(source) if isinstance(source, str | os.PathLike) else bytes(source)
    with decoding.named_faults(_name(source)):
        if is_pdf(encoded):
            from keras_textdet.media.pdf import render_pages

            for page, (pixels, points_per_pixel, pages) in enumerate(render_pages(encoded), 1):
                yield Picture(pixels, page, pages, points_per_pixel)
            return
    with decoding.opened(encoded, _name(source)) as image:
        if image.format in ("JPEG", "MPO") and image.width * image.height > REDUCED_DECODING_ABOVE:
            yield _LargeJpeg(encoded, _name(source), image)
            return
        pages = decoding.count_pages(image)
        for page in range(pages):
            if page:
                image.seek(page)
            yield Picture(decoding.decode(image), page + 1 if pages > 1 else None, pages)


def read_picture(source: PictureSource) -> Pixels:
    """RGB pixels, as a viewer shows them."""
    return open_picture(source).pixels


def read_shrunk(
    path: Path, max_side: int | None, turned: bool
) -> tuple[Pixels, tuple[float, float]]:
    """RGB pixels at most `max_side` long, and the scale of their width and of their height.

    The EXIF orientation is applied only if `turned`.
    """
    with decoding.opened(path, str(path)) as image:
        decoding.check_size(image.size)
        size = np.array(image.size)
        smaller = -(-size * min(max_side or size.max(), size.max()) // size.max())
        image.draft(None, (int(smaller[0]), int(smaller[1])))
        pixels = decoding.decode(image, turned)
        if pixels.shape[1::-1] != image.size:  # rotated onto its side
            size, smaller = size[::-1], smaller[::-1]
    across, down = (smaller / size).tolist()
    return resize(pixels, *smaller.tolist()), (across, down)


def _name(source: object) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else "the bytes given"
