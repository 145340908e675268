"""Draws the pictures of the AFCTPN and FRB pages, from the shipped models and our own sample."""

from pathlib import Path

import keras
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from PIL import Image

from keras_textdet import Detector, create_model, layers, training
from keras_textdet.datasets import Region
from keras_textdet.heads.proposals import decoding as proposals
from keras_textdet.media.degradations import blur
from keras_textdet.sampling.curriculum import occlude

IMAGES = Path(__file__).parent / "images"
SAMPLE = np.asarray(Image.open(IMAGES / "sample.jpg"))[:704]


def sheet(titles, columns, size):
    figure, panels = plt.subplots(
        len(titles) // columns, columns, figsize=size, layout="constrained"
    )
    for panel, title in zip(panels.flat, titles, strict=True):
        panel.set_title(title, fontsize=10)
        panel.axis("off")
    return figure, panels.flat


def chains():
    pixels, model = SAMPLE[320:544, 200:648], create_model("afctpn_mobilenetv4")
    maps = {name: values[0].numpy() for name, values in model(pixels[None]).items()}
    score, stride, threshold = (
        maps["score"][..., 0],
        model.contract.stride,
        model.contract.core_threshold,
    )
    cells = np.nonzero(threshold < score.T)[::-1]
    kept, _ = proposals.suppress(proposals.propose(score, maps["vertical"], cells, stride))
    x = np.repeat((kept.columns[:, None] + 0.5) * stride, 2, 1)
    colours = plt.cm.tab10(proposals.connect(kept, stride) % 10)

    figure, panels = sheet(["Score", "Proposals, coloured by chain", "Boxes"], 3, (12, 2.3))
    panels[0].imshow(score, cmap="magma")
    for panel in panels[1:]:
        panel.imshow(pixels)
    panels[1].add_collection(LineCollection(np.stack([x, kept.spans], -1), colors=colours, lw=1))
    quads = proposals.decode(maps, stride, threshold)["quads"]
    panels[2].add_collection(PolyCollection(quads, facecolors="none", edgecolors="#00a040", lw=2))
    return figure


def gabor_bank():
    titles = [f"scale {scale}, {45 * u}°" for scale in (1, 4) for u in range(4)]
    figure, panels = sheet(titles, 8, (10, 1.5))
    for index, panel in enumerate(panels):
        panel.imshow(layers.gabor_bank(7, 4, (1, 4)[index // 4])[..., index % 4], cmap="gray")
    return figure


def attention():
    model = create_model("frb_resnet18")
    block = model.get_layer("frb")
    first_row = keras.Model(model.input, block.output[0])(SAMPLE[None])
    gates = block.mfrm.attention.gate(block.mfrm.norms[0](block.mfrm.narrow[0](first_row)))[
        0
    ].numpy()
    liveliest = np.argsort(-gates.std((0, 1)))[:2]
    figure, panels = sheet(["Input", *(f"Gate of channel {c}" for c in liveliest)], 3, (12, 2.5))
    panels[0].imshow(SAMPLE)
    for panel, channel in zip(panels[1:], liveliest, strict=True):
        panel.imshow(gates[..., channel], cmap="magma", vmin=0, vmax=1)
    return figure


def curriculum():
    pixels, hardest, levels = (
        SAMPLE[380:680, 1000:1270],
        training.Curriculum(1),
        (0, 1 / 3, 2 / 3, 1),
    )
    words = [Region(quad) for quad in Detector()(pixels).quads]
    figure, panels = sheet([f"{level:.0%} of the way" for level in levels], 4, (9, 2.7))
    for panel, level in zip(panels, levels, strict=True):
        masked = occlude(pixels, words, level * hardest.mask, np.random.default_rng(1))
        panel.imshow(blur(masked, level * hardest.blur) if level else pixels)
    return figure


if __name__ == "__main__":
    for name, draw in {
        "afctpn": chains,
        "gabor": gabor_bank,
        "attention": attention,
        "curriculum": curriculum,
    }.items():
        draw().savefig(IMAGES / f"{name}.jpg", dpi=100)
