"""From crops to strings, with RapidOCR's recogniser."""

import threading
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import cv2

from keras_textdet.arrays import Pixels
from keras_textdet.errors import require

Recogniser = Callable[[list[Pixels]], Iterable[str]]

DOUBT = 0.05
LEAST_CONFIDENCE = 0.5

_LOADING = threading.Lock()


class RapidRecogniser:
    """Uses the weights inside RapidOCR's package. One may be shared between threads."""

    def __init__(self, threads: int | None = None) -> None:
        require("reading text", "read", "rapidocr", "onnxruntime")
        from rapidocr import RapidOCR

        settings = {
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": threads or cv2.getNumberOfCPUs(),
            # A batch is padded to its widest crop, and at least to this shape. Padding costs as
            # much as text, so small batches and a square are faster than RapidOCR's defaults.
            "Rec.rec_batch_num": 2,
            "Rec.rec_img_shape": [3, 48, 48],
        }
        self._engine = RapidOCR(params=settings)

    def __call__(self, crops: list[Pixels]) -> list[str]:
        """A doubtful crop may be upside down, so it is read that way too. Noise gives no text."""
        readings = self._read(crops)
        doubtful = [index for index, (_, sure) in enumerate(readings) if sure < 1 - DOUBT]
        rotated = self._read([cv2.rotate(crops[index], cv2.ROTATE_180) for index in doubtful])
        for index, (text, sure) in zip(doubtful, rotated, strict=True):
            if sure > readings[index][1] + DOUBT:
                readings[index] = text, sure
        return [text.strip() if sure >= LEAST_CONFIDENCE else "" for text, sure in readings]

    def _read(self, crops: list[Pixels]) -> list[tuple[str, float]]:
        if not crops:
            return []
        read = self._engine.recognize_txt([cv2.cvtColor(crop, cv2.COLOR_RGB2BGR) for crop in crops])
        return list(zip(read.txts or (), read.scores, strict=True))


def default_recogniser() -> RapidRecogniser:
    with _LOADING:
        return _shared_recogniser()


_shared_recogniser = cache(RapidRecogniser)


def joined(words: Sequence[str | None]) -> str:
    """With spaces between them, except within Chinese and Japanese."""
    line = ""
    for word in filter(None, words):
        spaced = line and not (_is_unspaced(line[-1]) and _is_unspaced(word[0]))
        line += f" {word}" if spaced else word
    return line


def _is_unspaced(letter: str) -> bool:
    is_wide = unicodedata.east_asian_width(letter) in ("W", "F")
    return is_wide and not unicodedata.name(letter, "").startswith("HANGUL")
