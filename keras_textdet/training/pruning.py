"""Removes the channels that the others can best stand in for."""

import re
from collections.abc import Mapping

import keras
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from keras_textdet.arrays import Array
from keras_textdet.models import TextModel
from keras_textdet.models.channels import Link, links, narrowed

DAMPING = 1e-3
MOST_WINDOWS = 2000  # from each picture


def pruned(model: TextModel, widths: Mapping[str, int], pictures: Array) -> TextModel:
    """A narrower float32 copy, fitted to a batch of training crops. Train on afterwards.

    `widths` maps a regular expression for the start of convolutions' names to the filters that
    each is to keep. Choose multiples of 16: int8 kernels take as long for any fewer.
    """
    model = model.copy()
    for pattern, width in widths.items():
        chosen = [link for link in links(model) if re.match(pattern, link.writer.name)]
        if not chosen:
            raise ValueError(f"{pattern!r} names no convolution that can be pruned")
        for link in chosen:
            _thin(link, width, _moments(model, link, pictures))
    return narrowed(model)


def _moments(model: TextModel, link: Link, pictures: Array) -> Array:
    """The products, summed over the pictures, of all that the reader sees in one window."""
    features, window = keras.Model(model.input, link.reader.input), link.reader.kernel_size
    rng, total = np.random.default_rng(0), np.zeros(())
    for maps in features.predict(pictures, batch_size=8, verbose=0):
        windows = sliding_window_view(maps, window, (0, 1))
        places = rng.permutation(windows.shape[0] * windows.shape[1])[:MOST_WINDOWS]
        seen = windows[np.divmod(places, windows.shape[1])].reshape(len(places), -1)
        total = total + seen.T @ seen
    return total


def _thin(link: Link, width: int, moments: Array) -> None:
    """Optimal Brain Surgeon (Hassibi and Stork 1993), a channel at a time.

    After each, the reader's other weights are fitted to give its old outputs.
    """
    kernel = np.moveaxis(link.reader.kernel.numpy(), 2, 0)
    weights = kernel.reshape(-1, kernel.shape[-1]).astype(np.float64)
    energies = (weights * (moments @ weights)).sum(0).clip(1e-12)
    inverse = np.linalg.inv(moments + DAMPING * moments.diagonal().mean() * np.eye(len(moments)))
    taps, live = np.arange(len(weights)).reshape(len(kernel), -1), link.is_live
    while live.sum() > width:
        rows = taps[live]
        steps = np.linalg.solve(inverse[rows[:, :, None], rows[:, None]], weights[rows])
        cheapest = (weights[rows] * steps / energies).sum((1, 2)).argmin()
        gone = rows[cheapest]
        weights -= inverse[:, gone] @ steps[cheapest]
        inverse -= inverse[:, gone] @ np.linalg.solve(inverse[np.ix_(gone, gone)], inverse[gone])
        live[np.flatnonzero(live)[cheapest]] = False
    link.reader.kernel.assign(np.moveaxis(weights.reshape(kernel.shape), 0, 2))
    link.switch_off(~live)
