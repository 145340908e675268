"""From crops to strings, with RapidOCR's recogniser."""

import threading
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import cv2

from keras_textdet.arrays import Pixels
from keras_textdet.errors import require

Recogniser = Callable[[list[Pixels]], Iterable[str]]

_LOADING = threading.Lock()


class RapidRecogniser:
    """Uses the weights inside RapidOCR's package. One may be shared between threads."""

    def __init__(self, threads: int | None = None) -> None:
        require("reading text", "read", "rapidocr", "onnxruntime")
        from rapidocr import RapidOCR

        settings = {
            "Global.log_level": "error",
            "EngineConfig.onnxruntime.intra_op_num_threads": threads or cv2.getNumberOfCPUs(),
        }
        self._engine = RapidOCR(params=settings)

    def __call__(self, crops: list[Pixels]) -> list[str]:
        if not crops:
            return []
        read = self._engine.recognize_txt([cv2.cvtColor(crop, cv2.COLOR_RGB2BGR) for crop in crops])
        return [text.strip() for text in read.txts]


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
