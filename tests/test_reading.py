import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pictures import SIGN_WORDS

from keras_textdet import Detections, errors
from keras_textdet.media.recognition import RapidRecogniser, default_recogniser

WORDS = [word for word, *_ in SIGN_WORDS]


@pytest.fixture
def recogniser():
    pytest.importorskip("rapidocr")
    return default_recogniser()


def test_any_callable_can_read(sign):
    image, boxes = sign
    found = Detections(boxes, np.ones(5))
    read = found.read(image, lambda crops: (str(crop.shape) for crop in crops))
    assert read.texts.tolist() == [str(crop.shape) for crop in found.crops(image)]
    with pytest.raises(ValueError, match="expected 5 texts"):
        found.read(image, lambda crops: ["one"])


def test_words_and_lines_are_read(detector, sign, recogniser):
    image = sign[0]
    found = detector(image)
    assert found.read(image).texts.tolist() == WORDS
    assert found.lines().read(image).texts.tolist() == ["FRESH BREAD", "Open daily", "Bakery"]
    assert found[:0].read(image).texts.tolist() == []


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_rotated_picture_is_read(detector, sign, recogniser, degrees):
    image = sign[0].rotate(degrees, expand=True)
    assert sorted(detector(image).read(image).texts) == sorted(WORDS)


def test_a_blank_crop_has_no_text(recogniser):
    assert (
        recogniser([np.full(shape, 200, np.uint8) for shape in ((1, 1, 3), (30, 90, 3))])
        == [""] * 2
    )


def test_threads_share_one_recogniser(sign, recogniser):
    found = Detections(sign[1], np.ones(5))
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(lambda i: found[i].read(sign[0]).texts[0], range(5))) == WORDS
    assert default_recogniser() is recogniser


def test_nothing_is_downloaded(sign, recogniser, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("used the network"))
    assert Detections(sign[1], np.ones(5))[0].read(sign[0], RapidRecogniser(1)).texts[0] == "FRESH"


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    with pytest.raises(errors.MissingExtraError, match="'read' extra"):
        RapidRecogniser()
