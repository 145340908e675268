"""Batches from many processes, for a GPU that would otherwise wait for one core."""

import gc
import mmap
import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from random import Random
from typing import Any

import cv2
import numpy as np

from keras_textdet.arrays import Array, Maps
from keras_textdet.sampling.batches import Batches

Batch = tuple[Any, dict[str, Any]]
AHEAD = 2  # batches that each process works ahead
KEPT_FOR_REPLAY = 100

_inherited: dict[str, Any] = {}  # in a forked process, what it fills and from what


def in_processes(
    batches: Batches,
    first_step: int,
    processes: int,
    replays: int = 0,
    to_device: Callable[[Array], Any] = np.asarray,
) -> Iterator[Batch]:
    """The batches in order. They are forked, so that all the processes share the decoded photos.

    While the next is not ready, a recent batch is given again, `replays` times each on average at
    most. Without replays, the same arguments give the same batches.
    """
    batches = replace(batches, lanes=processes)
    batches.preload()
    with ExitStack() as stack:
        threads, example = cv2.getNumThreads(), batches(first_step)
        cv2.setNumThreads(0)  # its pool of threads would not survive a fork
        gc.freeze()  # or a process might free the GPU's arrays that it inherits
        lanes = [_Lane(batches, example, to_device, stack) for _ in range(processes)]
        gc.unfreeze()
        cv2.setNumThreads(threads)

        step = first_step + AHEAD * processes
        coming = deque(lanes[each % processes].begin(each) for each in range(first_step, step))
        recent: deque[Batch] = deque(maxlen=KEPT_FOR_REPLAY if replays else 1)
        rng, allowed = Random(first_step), 0
        while True:
            if allowed and len(recent) == recent.maxlen and not coming[0].done():
                allowed -= 1
                yield rng.choice(recent)
                continue
            recent.append(coming.popleft().result())
            coming.append(lanes[step % processes].begin(step))
            step, allowed = step + 1, min(allowed + replays, replays * KEPT_FOR_REPLAY)
            yield recent[-1]


class _Lane:
    """A process that writes batches to shared memory, and a thread that takes them from it."""

    def __init__(
        self,
        batches: Batches,
        example: tuple[Array, Maps],
        to_device: Callable[[Array], Any],
        stack: ExitStack,
    ) -> None:
        self._pixels = _shared_like(example[0])
        self._maps = {name: _shared_like(values) for name, values in example[1].items()}
        inherited = {"batches": batches, "out": (self._pixels, self._maps)}
        fork = multiprocessing.get_context("fork")
        self._process = ProcessPoolExecutor(1, fork, _inherited.update, (inherited,))
        self._process.submit(int).result()  # it forks at its first task
        self._thread, self._to_device = ThreadPoolExecutor(1), to_device
        for executor in (self._process, self._thread):
            stack.callback(executor.shutdown, wait=False, cancel_futures=True)

    def begin(self, step: int) -> Future[Batch]:
        return self._thread.submit(self._take, step)

    def _take(self, step: int) -> Batch:
        self._process.submit(_fill, step).result()
        maps = {name: self._to_device(values.copy()) for name, values in self._maps.items()}
        return self._to_device(self._pixels.copy()), maps


def _fill(step: int) -> None:
    all_pixels, all_maps = _inherited["out"]
    for place in range(len(all_pixels)):
        all_pixels[place], maps = _inherited["batches"].example(step, place)
        for name, values in maps.items():
            all_maps[name][place] = values


def _shared_like(array: Array) -> Array:
    return np.frombuffer(mmap.mmap(-1, array.nbytes), array.dtype).reshape(array.shape)
