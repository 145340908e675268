"""Pictures out. Only pixels are written: no metadata or thumbnail."""

import io
from pathlib import Path

from PIL import Image

from keras_textdet.arrays import Pixels
from keras_textdet.media.saving import write_whole


def encoded(pixels: Pixels, suffix: str) -> bytes:
    file = io.BytesIO()
    file.name = f"picture{suffix}"  # by which Pillow chooses the format
    Image.fromarray(pixels).save(file, quality=92, compress_level=3)
    return file.getvalue()


def write_picture(path: Path, pixels: Pixels, sync: bool = True) -> None:
    write_whole(path, encoded(pixels, path.suffix), sync)
