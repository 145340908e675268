"""F on validation photos under rising blur, occlusion and change of scale, as a plot."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from keras_textdet import Detector
from keras_textdet.datasets import read_dataset
from keras_textdet.evaluation import score
from keras_textdet.media.degradations import blur
from keras_textdet.media.warping import resize
from keras_textdet.sampling.curriculum import occlude

BLUR, OCCLUSION, SCALE = "Blur: sigma in pixels", "Share of each word hidden", "Scale"
LEVELS = {BLUR: [0, 1, 2, 3], OCCLUSION: [0, 0.15, 0.3, 0.45], SCALE: [0.5, 0.7, 1, 1.4, 2]}
LONGER_SIDE = 1280

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("dataset", help="a training split; its validation photos are used")
parser.add_argument("models", nargs="+", help="MODEL, or LABEL=MODEL")
parser.add_argument("--out", type=Path, default=Path("robustness.png"))
args = parser.parse_args()


def detect(detector, photo, kind, level, rng):
    """One pass, so that the network is measured and not the detector's choice of scale."""
    pixels = photo.pixels()
    if kind == OCCLUSION and level:
        pixels = occlude(pixels, [r for r in photo.regions if not r.ignored], level, rng)
    size = np.array(pixels.shape[1::-1])
    scale = min(1, LONGER_SIDE / size.max()) * (level if kind == SCALE else 1)
    pixels = resize(pixels, *np.rint(size * scale).astype(int).tolist())
    return detector(blur(pixels, level) if kind == BLUR and level else pixels).quads / scale


figure, panels = plt.subplots(1, 3, figsize=(11, 3.3), sharey=True, layout="constrained")
for label, _, model in (name.rpartition("=") for name in args.models):
    detector = Detector(model, max_side=2 * LONGER_SIDE)
    photos = read_dataset(args.dataset, detector.contract.unit).split()[1]
    for panel, (kind, levels) in zip(panels, LEVELS.items(), strict=True):
        rng = np.random.default_rng(0)
        scores = [
            score(photos, [detect(detector, photo, kind, level, rng) for photo in photos]).f
            for level in levels
        ]
        pairs = zip(levels, scores, strict=True)
        print(f"{label or model}; {kind}:", *(f"{level}: {f:.3f}" for level, f in pairs), sep="  ")
        panel.plot(levels, scores, marker="o", label=label or model)
        panel.set(xlabel=kind, xticks=levels, ylim=(0, 0.9))
        panel.grid(True, alpha=0.3)
panels[0].set_ylabel("F")
figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
figure.savefig(args.out, dpi=100)
