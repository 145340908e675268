"""How much of the labelled text redaction covers, on validation pictures and on drawn scenes."""

import argparse
from collections.abc import Iterable

import numpy as np
from reading import labelled_words, rapidocr, words

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset
from keras_textdet.media.drawing import fill
from keras_textdet.synthetic import SceneGenerator

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("datasets", nargs="*")
parser.add_argument("--model", default="edge")
parser.add_argument("--every", type=int, default=1, help="take every nth validation picture")
parser.add_argument("--scenes", type=int, default=0, help="how many scenes to draw")
parser.add_argument("--read", action="store_true", help="count what RapidOCR can still read")
parser.add_argument("--threads", type=int, default=2)
options = parser.parse_args()
detector = Detector(options.model, threads=options.threads)
read = rapidocr(options.threads) if options.read else None


def share_covered(filled: np.ndarray, polygon: np.ndarray) -> float:
    (left, top), (right, bottom) = polygon.min(0).clip(0).astype(int), polygon.max(0).astype(int)
    part = filled[top : bottom + 1, left : right + 1]
    inside = np.zeros(part.shape, np.uint8)
    fill(inside, [polygon - (left, top)])
    return part[inside > 0].mean()


def report(name: str, pictures: Iterable, enough: float) -> None:
    shares, filled_shares, labelled, still_read = [], [], 0, 0
    for pixels, regions in pictures:
        # Lifting true black by one level leaves the fill as the only black.
        redacted = detector.redact(pixels.clip(1))
        filled = redacted[..., 0] == 0
        filled_shares.append(filled.mean())
        shares += [share_covered(filled, r.polygon) for r in regions if not r.ignored]
        if read:
            labelled += labelled_words(regions).total()
            still_read += (words(read(redacted)) & labelled_words(regions)).total()
    print(
        f"{name}: {np.mean(np.array(shares) >= enough):.2%} of {len(shares)} labels are "
        f"{enough:.0%} covered; {np.mean(filled_shares):.1%} of a picture is filled"
        + (f"; {still_read} of {labelled} words are still read" if read else "")
    )


for folder in options.datasets:
    photos = read_dataset(folder).split()[1].photos[:: options.every]
    report(folder, ((photo.pixels(), photo.regions) for photo in photos), 0.9)
if options.scenes:
    draw = SceneGenerator(document_share=0.5)
    scenes = (draw(0, index) for index in range(options.scenes))
    report("scenes", ((scene.pixels, scene.labels["word"]) for scene in scenes), 0.99)
