"""Encoded pictures to pixels, through Pillow, with one size limit and one kind of error."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

import cv2
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from keras_textdet.arrays import Array, Pixels
from keras_textdet.errors import PictureError
from keras_textdet.media.colour import array_to_rgb, image_to_rgb

MOST_MEGAPIXELS = 250
# Not all that Pillow knows: some of its readers start other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "PPM", "JPEG2000")
PAGED_FORMATS = ("TIFF", "GIF", "WEBP", "PNG", "AVIF")

pillow_heif.register_heif_opener()
_pillow_limit_lock = RLock()


@contextmanager
def opened(source: Path | bytes, name: str) -> Iterator[Image.Image]:
    """The image with only its header read. A fault in the block becomes a `PictureError`."""
    # Given a path, Pillow would map the file, and then garbles a grey TIFF that needs rotating.
    with (
        named_faults(name),
        io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file,
    ):
        with _without_pillow_limit():
            image = Image.open(file, formats=FORMATS)
        yield image


@contextmanager
def named_faults(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise PictureError(f"{name}: not a picture, or an empty or damaged one") from None
    except PictureError as error:
        raise PictureError(f"{name}: {error}") from None
    except Exception as error:  # decoders raise nearly anything on a damaged file
        reason = getattr(error, "strerror", None) or f"damaged picture ({str(error).strip()})"
        raise PictureError(f"{name}: {reason}") from error


def check_size(size: tuple[int, int]) -> None:
    width, height = size
    if width * height > MOST_MEGAPIXELS * 1e6:
        raise PictureError(f"{width}x{height} is over the limit of {MOST_MEGAPIXELS} megapixels")


def count_pages(image: Image.Image) -> int:
    """Pages, or an animation's frames. A JPEG's or HEIC's extra pictures are of the same scene."""
    return getattr(image, "n_frames", 1) if image.format in PAGED_FORMATS else 1


def orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied, from 1 to 8."""
    value = image.getexif().get(ExifTags.Base.Orientation, 1)
    return int(value) if value in range(1, 9) else 1


def decode(image: Image.Image, upright: bool = True) -> Pixels:
    """The current page, rotated as a viewer shows it unless `upright` is off."""
    check_size(image.size)
    if _has_deep_colour(image):
        pixels = array_to_rgb(_decode_deep_colour(image))
        if image.format == "TIFF":  # both libraries rotate a TIFF as they decode it
            return pixels
    else:
        if image.format == "TIFF" and image.width * image.height > (Image.MAX_IMAGE_PIXELS or 0):
            with _without_pillow_limit():  # its reader checks again
                image.load()
        pixels = image_to_rgb(image)
    return _upright(pixels, orientation(image)) if upright else pixels


def _upright(pixels: Pixels, exif_orientation: int) -> Pixels:
    if exif_orientation > 4:
        pixels = cv2.transpose(pixels)
    flip = (None, 1, -1, 0)[(exif_orientation - 1) % 4]
    return pixels if flip is None else cv2.flip(pixels, flip)


def _has_deep_colour(image: Image.Image) -> bool:
    """Pillow keeps the top 8 bits of 16-bit colour, which leaves 12-bit pictures black."""
    tiles = getattr(image, "tile", None)
    return image.mode in ("RGB", "RGBA") and bool(tiles and ";16" in str(tiles[0].args))


def _decode_deep_colour(image: Image.Image) -> Array:
    file, page = image.fp, image.tell()  # type: ignore[attr-defined]
    file.seek(0)
    content = np.frombuffer(file.read(), np.uint8)
    decoded, pages = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(page, page + 1))
    if not decoded:
        raise PictureError("damaged picture")
    return pages[0][..., [2, 1, 0, 3][: pages[0].shape[2]]]


@contextmanager
def _without_pillow_limit() -> Iterator[None]:
    """Pillow's limit is lower than ours, and global, so it is lifted only for a moment."""
    with _pillow_limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit
